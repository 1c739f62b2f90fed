package cc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pablo/internal/tools/driver"
)

// member is an object in an archive, or a file by itself.
type member struct {
	name         string
	path         string // of the file that holds it
	offset, size int64
	isBitcode    bool
}

func (m *member) read() ([]byte, error) {
	file, err := os.Open(m.path)
	if err != nil {
		return nil, err
	}
	content := make([]byte, m.size)
	_, err = file.ReadAt(content, m.offset)
	return content, errors.Join(err, file.Close())
}

const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
	memberHeaderSize = 60
)

// listMembers lists the objects in an archive of GNU's format, or gives a file as its own only member.
func listMembers(path string) (members []member, isArchive bool, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = file.Close() }() // it was only read
	magic := make([]byte, len(archiveMagic))
	_, _ = file.ReadAt(magic, 0) // a shorter file is neither archive nor bitcode
	if string(magic) != archiveMagic && string(magic) != thinArchiveMagic {
		return []member{{filepath.Base(path), path, 0, info.Size(), driver.IsBitcode(magic)}}, false, nil
	}
	members, err = listArchive(file, info.Size(), string(magic) == thinArchiveMagic)
	return members, true, err
}

func listArchive(file *os.File, end int64, thin bool) (members []member, err error) {
	var longNames []byte
	header := make([]byte, memberHeaderSize+4) // and the start of the content
	for at := int64(len(archiveMagic)); at < end; at += at & 1 {
		clear(header)
		if _, err := file.ReadAt(header, at); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		m := member{name: string(bytes.TrimRight(header[:16], " ")), path: file.Name(), offset: at + memberHeaderSize}
		m.size, err = strconv.ParseInt(string(bytes.TrimSpace(header[48:58])), 10, 64)
		isIndex, isNames := m.name == "/" || m.name == "/SYM64/", m.name == "//"
		if at = m.offset; !thin || isIndex || isNames {
			at += m.size
		}
		if err != nil || m.size < 0 || at > end {
			return nil, fmt.Errorf("%s: the archive is damaged at byte %d", file.Name(), m.offset-memberHeaderSize)
		}
		if isNames {
			if longNames, err = m.read(); err != nil {
				return nil, err
			}
		}
		if isIndex || isNames {
			continue
		}
		m.name, m.isBitcode = fullName(m.name, longNames), driver.IsBitcode(header[memberHeaderSize:])
		if !thin {
			members = append(members, m)
			continue
		}
		if !filepath.IsAbs(m.name) {
			m.name = filepath.Join(filepath.Dir(m.path), m.name)
		}
		outside, _, err := listMembers(m.name)
		if err != nil {
			return nil, err
		}
		members = append(members, outside...)
	}
	return members, nil
}

// fullName reads a header's name, which is "NAME/" or else "/OFFSET" into the table of long names.
func fullName(short string, longNames []byte) string {
	digits, isLong := strings.CutPrefix(short, "/")
	if at, err := strconv.ParseUint(digits, 10, 63); isLong && err == nil && at < uint64(len(longNames)) {
		line, _, _ := bytes.Cut(longNames[at:], []byte("\n"))
		short = string(line)
	}
	return strings.TrimSuffix(short, "/")
}
