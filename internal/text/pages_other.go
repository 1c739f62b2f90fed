//go:build !linux

package text

func preferHugePages([]byte) {}
