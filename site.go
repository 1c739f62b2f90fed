package pablo

import (
	"fmt"
	"path/filepath"
	"strings"

	"pablo/internal/base/caller"
	"pablo/internal/base/diag"
)

// site is a call to this package. It is cheap to take, and is turned into a file and a line only if
// the call proves to be a mistake, or to have built what faults.
type site caller.Site

var thisPackage = caller.Of[site]()

func here() site { return site(thisPackage.Here()) }

// errorf blames the call.
func (s site) errorf(format string, args ...any) *Error {
	method, from := thisPackage.Resolve(caller.Site(s))
	return &Error{File: from.File, Line: from.Line, Message: method + ": " + fmt.Sprintf(format, args...)}
}

// listing stands for the text of a Module. Each line is a call that built some of a function.
type listing []entry

type entry struct {
	site
	function string
}

// line is the number, from 1, of the call under way.
func (l *listing) line(function string) int32 {
	next, last := entry{here(), function}, len(*l)-1
	if goesOn := last >= 0 && (*l)[last].site[1] == next.site[1] && (*l)[last].function == function; !goesOn {
		*l = append(*l, next)
	}
	return int32(len(*l))
}

func (l listing) locate(line int32) diag.Place {
	_, from := thisPackage.Resolve(caller.Site(l[line-1].site))
	return diag.Place{Function: l[line-1].function, File: from.File, Line: from.Line}
}

// comment ties an instruction to its Go call.
func (l listing) comment(line, _ int32) string {
	if line == 0 {
		return ""
	}
	place := l.locate(line)
	return fmt.Sprintf("%s:%d", filepath.Base(place.File), place.Line)
}

func (l listing) text() string {
	var text strings.Builder
	for _, it := range l {
		method, from := thisPackage.Resolve(caller.Site(it.site))
		fmt.Fprintf(&text, "%s at %s:%d\n", method, filepath.Base(from.File), from.Line)
	}
	return text.String()
}
