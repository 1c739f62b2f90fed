package main

import (
	"context"
	"errors"

	"pablo/internal/driver"
)

func (a *app) runText(context.Context, *driver.Job, *runFlags, []driver.Value) error {
	return errors.New("--text is not wired in yet")
}
