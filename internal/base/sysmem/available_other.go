//go:build !linux && !darwin && !windows

package sysmem

// Available is not known on this system.
func Available() int64 { return unknown }
