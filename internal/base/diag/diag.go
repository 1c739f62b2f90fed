// Package diag reports faults in a user's file.
package diag

import "fmt"

// Error is a fault at a place in a file. Line and Column count from 1.
type Error struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Warning spells e as a fault that stops nothing.
func (e *Error) Warning() string {
	return fmt.Sprintf("%s:%d:%d: warning: %s", e.File, e.Line, e.Column, e.Message)
}

// Place is a line of a function.
type Place struct {
	Function, File string
	Line           int
}

// String is as "f, query.go:31".
func (p Place) String() string { return fmt.Sprintf("%s, %s:%d", p.Function, p.File, p.Line) }

// Locator says what a line of the input stands for.
type Locator func(line int32) Place
