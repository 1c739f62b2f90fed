//go:build !(linux && amd64)

package jit

// catchFaults does nothing here: a fault in native code ends the process.
func catchFaults() error { return nil }
