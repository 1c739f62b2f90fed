package driver

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
)

// Version describes this build of pablo.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version + ", built with " + info.GoVersion
	}
	return "unknown"
}

// FindLLVMTool gives the program that an environment variable names, or else the newest on the
// PATH that is called name or name-VERSION.
func FindLLVMTool(name, variable string) (string, error) {
	if chosen := os.Getenv(variable); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("%s: %w", variable, err)
		}
		return path, nil
	}
	newest, version := newestNumbered(name)
	plain, err := exec.LookPath(name)
	switch {
	case err == nil && !isSelf(plain) && (newest == "" || versionOf(plain) > version):
		return plain, nil
	case newest == "":
		return "", fmt.Errorf("%s is not on the PATH: install it, or set %s", name, variable)
	}
	return newest, nil
}

func newestNumbered(name string) (newest string, version int) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		folder, err := os.Open(dir)
		if err != nil {
			continue
		}
		names, _ := folder.Readdirnames(0) // what cannot be listed is not found
		_ = folder.Close()
		for _, entry := range names {
			suffix, ok := strings.CutPrefix(entry, name+"-")
			if !ok {
				continue
			}
			if number, _ := strconv.Atoi(suffix); number > version {
				if path, err := exec.LookPath(filepath.Join(dir, entry)); err == nil && !isSelf(path) {
					newest, version = path, number
				}
			}
		}
	}
	return newest, version
}

// isSelf reports whether a program is this one, linked under another name.
func isSelf(path string) bool {
	self, _ := os.Executable()
	return IsSameFile(self, path)
}

// IsSameFile reports whether two paths lead to one regular file.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// versionOf is a tool's major version, or zero. Its true path usually tells, which saves running it.
func versionOf(tool string) int {
	target, _ := filepath.EvalSymlinks(tool)
	match := regexp.MustCompile(`(?:llvm|clang)-(\d+)(?:/bin/[^/]*)?$`).FindStringSubmatch(target)
	if match == nil {
		said, _ := exec.Command(tool, "--version").Output()
		match = regexp.MustCompile(`version (\d+)|$`).FindStringSubmatch(string(said))
	}
	version, _ := strconv.Atoi(match[1])
	return version
}

// IsBitcode reports whether a file that starts so is LLVM bitcode, bare or wrapped.
func IsBitcode(start []byte) bool {
	return bytes.HasPrefix(start, []byte("BC\xc0\xde")) || bytes.HasPrefix(start, []byte("\xde\xc0\x17\x0b"))
}

// Disassemble makes text of LLVM bitcode, by running llvm-dis.
func Disassemble(name string, bitcode []byte) (*Source, error) {
	tool, err := FindLLVMTool("llvm-dis", "PABLO_LLVM_DIS")
	if err != nil {
		return nil, fmt.Errorf("%s is LLVM bitcode, which needs llvm-dis to read it. %w", name, err)
	}
	var said strings.Builder
	cmd := exec.Command(tool, "-o", "-")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(bitcode), &said
	text, err := cmd.Output()
	if err != nil {
		why := cmp.Or(strings.TrimSpace(said.String()), err.Error())
		return nil, fmt.Errorf("%s is LLVM bitcode that %s cannot read: %s", name, filepath.Base(tool), why)
	}
	return &Source{Name: name, Language: LLVM, Text: text}, nil
}
