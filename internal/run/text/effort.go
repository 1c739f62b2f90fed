package text

import (
	"errors"
	"sync"
	"sync/atomic"

	"pablo/internal/run/scanner"
)

const (
	// longText is where a long search for small logic starts to pay. It saves some 3% of a scan, and
	// with the compile that it needs takes as long as scanning about 60 MB. Both grow with the program.
	longText = 2 << 30

	// leastCounted is the least text whose scan is mostly logic.
	leastCounted = 4 << 10
)

// code is a streaming program. It is compiled in haste at first, and with care once it has proved to
// have much text to scan. Only lengths decide that, never time.
type code struct {
	first   *scanner.Loaded
	careful atomic.Pointer[scanner.Loaded]
	compile func() (*scanner.Loaded, error) // with care; nil if the first is all there is to be
	owed    atomic.Int64                    // the text that is still to come before that

	mutex  sync.Mutex
	closed bool
}

// forText counts some more text, and gives the code for it.
func (c *code) forText(length int64) *scanner.Loaded {
	loaded := c.choose(length)
	loaded.Expect(length)
	return loaded
}

func (c *code) choose(length int64) *scanner.Loaded {
	if careful := c.careful.Load(); careful != nil {
		return careful
	}
	if length < leastCounted || c.compile == nil {
		return c.first
	}
	if owed := c.owed.Add(-length); owed > 0 || owed+length <= 0 {
		return c.first
	}
	careful, err := c.compile()
	if err != nil {
		return c.first // which gives the same results
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		_ = careful.Close() // nobody has called it
		return c.first
	}
	c.careful.Store(careful)
	return careful
}

func (c *code) close() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed = true
	if careful := c.careful.Load(); careful != nil {
		return errors.Join(c.first.Close(), careful.Close())
	}
	return c.first.Close()
}

// load compiles a program that streams.
func (s *Scanner) load() error {
	if err := s.options.Compile(s.program.Kernel); err != nil {
		return err
	}
	first, err := s.program.Load()
	if err != nil {
		return err
	}
	s.streaming = &code{first: first}
	s.streaming.owed.Store(longText)
	// Whoever watches the passes, or counts their rewrites, expects one compile.
	if o := &s.options; o.Hasty && o.Level > 0 && o.Observe == nil && o.Debug.Rewrites == nil {
		s.streaming.compile = s.loadWithCare
	}
	return nil
}

func (s *Scanner) loadWithCare() (*scanner.Loaded, error) {
	options := s.options
	options.Hasty = false
	program, err := options.prepare(s.program.Source)
	if err != nil {
		return nil, err
	}
	if err := program.Kernel.Compile(); err != nil {
		return nil, err
	}
	return program.Load()
}
