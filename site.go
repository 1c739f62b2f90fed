package pablo

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// site is the top of the stack during a call to this package. It is cheap to take, and is
// turned into a file and a line only if the call proves to be a mistake.
type site [8]uintptr

func here() *site {
	var s site
	runtime.Callers(2, s[:])
	return &s
}

// errorf blames the innermost call from outside this package.
func (s *site) errorf(format string, args ...any) *Error {
	ours := reflect.TypeFor[site]().PkgPath() + "."
	method, frames := "", runtime.CallersFrames(s[:])
	for {
		frame, more := frames.Next()
		name, isOurs := strings.CutPrefix(frame.Function, ours)
		if !isOurs || !more {
			return &Error{File: frame.File, Line: frame.Line, Message: method + ": " + fmt.Sprintf(format, args...)}
		}
		method = strings.NewReplacer("(*", "", ")", "", "-fm", "").Replace(name)
	}
}
