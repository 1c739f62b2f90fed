package driver

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// EndingSignals lists the signals that ask a process to end, less those that it was started to
// ignore, as by nohup.
func EndingSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

// createTemporary makes a file. Until release is called, an ending signal removes it and then ends the process.
func createTemporary(path string) (file *os.File, release func(), err error) {
	signals, finished := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, EndingSignals()...)
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	go func() {
		defer close(finished)
		if caught, ok := <-signals; ok {
			_ = os.Remove(path) // it may have been renamed by now
			DieBy(caught)
		}
	}()
	release = func() {
		signal.Stop(signals)
		close(signals)
		<-finished
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return file, release, nil
}

// DieBy lets a signal that was caught take its course, so that a shell or make sees what happened.
func DieBy(caught os.Signal) {
	signal.Reset(caught)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(caught) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	os.Exit(1)
}
