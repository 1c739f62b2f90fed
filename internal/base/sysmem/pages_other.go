//go:build !linux

package sysmem

// PreferHugePages does nothing here.
func PreferHugePages([]byte) {}

// Expect does nothing here.
func Expect(int) {}
