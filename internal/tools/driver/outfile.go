package driver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Product writes what a job has made.
type Product func(io.Writer) error

// Bytes is a product that is already in memory.
func Bytes(b []byte) Product {
	return func(w io.Writer) error {
		_, err := w.Write(b)
		return err
	}
}

// Save writes the product to a file, all of it or none: if it fails, an existing file is as it
// was. Symbolic links are followed, and devices and pipes are written in place.
func (p Product) Save(path string) error {
	err := p.save(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err) // not the temporary file's name
	}
	return err
}

func (p Product) save(path string) error {
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, descriptor := followLinks(path)
	if descriptor || info != nil && !info.Mode().IsRegular() {
		return p.writeTo(path, os.O_APPEND)
	}
	dir, _ := filepath.Split(target)
	temporary := dir + ".pablo-" + rand.Text()
	file, release, err := createTemporary(temporary)
	if err != nil {
		return err
	}
	defer release()
	err = errors.Join(p(file), file.Close())
	if err == nil && info != nil {
		err = os.Chmod(temporary, info.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error matters more
	}
	return err
}

func (p Product) writeTo(path string, flags int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(p(file), file.Close())
}

// followLinks finds the file that a path means, which need not exist, or reports that the path
// names an open descriptor, as /dev/stdout does. Stat has shown that the links do not loop.
func followLinks(path string) (target string, descriptor bool) {
	for {
		if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/fd/") {
			return path, true
		}
		next, err := os.Readlink(path)
		if err != nil {
			return path, false
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next // Join would misread ".." after a linked directory
		}
		path = next
	}
}
