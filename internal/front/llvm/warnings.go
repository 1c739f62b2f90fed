package llvm

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"pablo/internal/base/diag"
)

// maxWarnings bounds the report on a file that is full of unknown names.
const maxWarnings = 100

// warnings keeps each message with the first place that drew it, in whatever order bodies are read.
type warnings struct {
	sync.Mutex
	first map[string]int32
	taken map[string]bool
}

func (w *warnings) add(pos int32, message string) {
	w.Lock()
	defer w.Unlock()
	if w.first == nil {
		w.first, w.taken = map[string]int32{}, map[string]bool{}
	}
	if old, ok := w.first[message]; !w.taken[message] && (!ok || pos < old) {
		w.first[message] = pos
	}
}

// TakeWarnings returns, in source order, the warnings that it has not returned before. Building
// the bodies may add some. They depend on which have been built, but not on the order.
func (u *Unit) TakeWarnings() (list []*diag.Error) {
	w := &u.warnings
	messages := slices.SortedFunc(maps.Keys(w.first), func(a, b string) int {
		return cmp.Or(cmp.Compare(w.first[a], w.first[b]), cmp.Compare(a, b))
	})
	l := lexer{file: u.name, source: u.source}
	for i, message := range messages {
		switch w.taken[message] = true; {
		case i < maxWarnings:
			list = append(list, l.faultAt(w.first[message], "%s", message))
		case i == maxWarnings:
			list = append(list, l.faultAt(w.first[message], "%d more warnings are left out", len(messages)-i))
		}
	}
	clear(w.first)
	return list
}
