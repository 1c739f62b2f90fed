package pipeline

import (
	"pablo/internal/debug/dwarf"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// describer chooses a file's debug information, and has the passes keep what that needs. The metadata may be nil.
func (u *Unit) describer(m *metadata.Module) obj.Describer {
	o := &u.options
	if isForFile := (o.Bytes || o.Assembly) && !o.InMemory; !isForFile || m == nil && !o.Lines {
		return nil
	}
	if o.Debug.Places = true; m == nil {
		return dwarf.FromLines(u.file)
	}
	o.Debug.Variables, o.Debug.Turns = m.Detail == metadata.Everything, o.Level > 0
	return dwarf.FromMetadata(m)
}
