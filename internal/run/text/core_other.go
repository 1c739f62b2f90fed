//go:build !linux

package text

func currentCore() int { return 0 }

func leaveCore(int) {}
