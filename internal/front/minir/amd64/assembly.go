package amd64

import (
	"pablo/internal/obj"
	"pablo/internal/target/x86"
)

// CheckExport refuses assembly that its author wrote, for which MinIR has no form.
func CheckExport(file *obj.File, functions []Selected) error {
	const why = "MinIR cannot hold assembly, unless it has no text and names no register"
	if len(file.Verbatim.Text) > 0 {
		return file.FaultAt(file.FirstStatement(), why)
	}
	for _, fn := range functions {
		if list := x86.FrameOf(fn.Func).Statements; len(list) > 0 {
			last := list[len(list)-1] // selection runs backwards
			return file.FaultAt(obj.Place{Line: last.Line, Column: last.Column}, why)
		}
	}
	return nil
}
