package jit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"
)

// ProfileLabel is the key under which Go's profiles name the native function that was called.
const ProfileLabel = "pablo"

// labelsFor makes a goroutine's labels ahead of time, so that a call only has to point to them.
func labelsFor(function string) unsafe.Pointer {
	defer setProfileLabels(profileLabels())
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(ProfileLabel, function)))
	return profileLabels()
}

// Labelled is f under another name in profiles.
func (f Func) Labelled(name string) Func {
	f.labels = labelsFor(name)
	return f
}

// runLabelled is runNative under a function's labels, if any, unless the goroutine has its own.
func (s *stack) runLabelled(labels unsafe.Pointer) {
	if labels == nil || profileLabels() != nil {
		runNative(s)
		return
	}
	setProfileLabels(labels)
	runNative(s)
	setProfileLabels(nil)
}

var writesPerfMap atomic.Bool

// StartPerfMap lists all code that is loaded from now on in the file where perf looks for its names.
func StartPerfMap() { writesPerfMap.Store(true) }

func (m *Module) addToPerfMap() error {
	if !writesPerfMap.Load() {
		return nil
	}
	var lines strings.Builder
	for _, s := range m.symbols {
		if quoted := strconv.Quote(s.name); s.function { // a name must not end its line
			fmt.Fprintf(&lines, "%x %x %s\n", addressOf(m.memory)+uintptr(s.offset), s.size, quoted[1:len(quoted)-1])
		}
	}
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines.String())
	return errors.Join(err, file.Close())
}
