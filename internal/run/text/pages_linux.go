package text

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// window maps a little of one file at a time, which saves copying it out of the page cache.
type window struct {
	offset int64
	data   []byte
}

// view gives a span's bytes until the next call, or nil if the file cannot be mapped.
func (w *window) view(s *span) []byte {
	if s.length == 0 {
		return nil
	}
	if s.offset < w.offset || s.offset+s.length > w.offset+int64(len(w.data)) {
		w.close()
		w.offset = s.offset &^ (hugePage - 1)
		size := max(windowBytes, s.offset+s.length-w.offset)
		w.data, _ = unix.Mmap(int(s.file.Fd()), w.offset, int(size), unix.PROT_READ, unix.MAP_PRIVATE)
		if w.data == nil {
			return nil
		}
	}
	return w.data[s.offset-w.offset:][:s.length]
}

func (w *window) close() {
	if w.data != nil {
		_ = unix.Munmap(w.data) // it fails only for what was not mapped
		w.data = nil
	}
}

// faults counts the times that this process has touched a page that was not mapped in.
func faults() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return int64(usage.Minflt)                   //nolint:unconvert // it has 32 bits on some systems
}

// isCheapToMap maps in a sample of a file, and counts the faults.
func isCheapToMap(sample *span) bool {
	var w window
	defer w.close()
	if w.view(sample) == nil {
		return false
	}
	start, before := (sample.offset-w.offset)&^int64(unix.Getpagesize()-1), faults()
	_ = unix.Madvise(w.data[start:][:sample.length], unix.MADV_POPULATE_READ) // an old kernel says nothing
	return faults()-before <= 1+sample.length/minBytesPerFault
}
