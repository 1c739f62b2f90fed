package metadata

import (
	"cmp"

	"pablo/internal/base/diag"
)

// InSource gives the place in the source that a line of IR came from. If the metadata does not say, or
// is at fault, the line of IR serves.
func (m *Module) InSource(inIR diag.Place) diag.Place {
	if place, err := m.trace(inIR); err == nil && place.Line != 0 && place.File != "" {
		return place
	}
	return inIR
}

func (m *Module) trace(inIR diag.Place) (place diag.Place, err error) {
	defer Catch(&err)
	if inIR.Line >= len(m.Locations) || m.Locations[inIR.Line] == 0 {
		return place, nil
	}
	at := m.Location(m.Locations[inIR.Line])
	var scope Entity
	if m.Read(at.Scope, &scope); scope.File != 0 {
		place = diag.Place{Function: inIR.Function, File: m.File(scope.File).Name, Line: int(at.Line)}
	}
	if at.InlinedAt == 0 {
		return place, nil
	}
	for steps := m.Len(); scope.Kind != Subprogram && scope.Scope != 0 && steps > 0; steps-- { // scopes may form a cycle
		m.Read(scope.Scope, &scope)
	}
	place.Function = cmp.Or(scope.LinkageName, scope.Name)
	return place, nil
}
