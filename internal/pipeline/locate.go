package pipeline

import (
	"pablo/internal/base/diag"
)

// Locator explains the lines of LLVM IR. It is nil for any other source.
func (u *Unit) Locator() diag.Locator {
	if u.llvm == nil {
		return nil
	}
	return u.llvm.Locator(u.file)
}
