//go:build !linux

package text

// window maps nothing: only on Linux does a fault in native code become an error.
type window struct{}

func (*window) view(*span) []byte { return nil }

func (*window) close() {}

func faults() int64 { return 0 }

func isCheapToMap(*span) bool { return false }
