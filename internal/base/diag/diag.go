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
