package amd64

import (
	"slices"

	"pablo/internal/front/minir"
	"pablo/internal/obj"
)

// describeCatching gives the keys of a frame for its exceptions. A clause names types by their numbers.
func (e *exporter) describeCatching(c obj.Catching) (fields minir.Fields) {
	if len(c.Handlers) == 0 {
		return nil
	}
	var types, handlers []minir.Value
	for _, t := range c.Types {
		types = append(types, minir.Text(e.symbols[t]))
	}
	for _, h := range c.Handlers {
		var clauses []minir.Value
		for _, clause := range h.Clauses {
			var numbers []minir.Value
			for _, t := range clause.Types {
				numbers = append(numbers, minir.Int(int64(1+slices.Index(c.Types, t))))
			}
			var described minir.Fields
			if clause.Filter {
				described.Add("filter", minir.ListOf(numbers...))
			} else {
				described.Add("catch", numbers[0])
			}
			clauses = append(clauses, described.Map())
		}
		var handler minir.Fields
		handler.AddList("clauses", clauses)
		handler.AddFlag("cleanup", h.Cleanup)
		handlers = append(handlers, handler.Map())
	}
	fields.AddText("personality", e.symbols[c.Personality])
	fields.AddList("types", types)
	fields.AddList("handlers", handlers)
	return fields
}

func (m *Machine) catching(frame minir.Fields) (c obj.Catching) {
	for _, name := range m.List(frame.Get("types"), "types") {
		var t obj.SymbolID
		if text := m.Text(&name, "a type"); text != "" {
			t = m.symbol(text)
		}
		if slices.Contains(c.Types, t) {
			m.Failf(name.Pos, "types lists this one twice")
		}
		c.Types = append(c.Types, t)
	}
	for _, item := range m.List(frame.Get("handlers"), "handlers") {
		fields := m.Fields(&item, "a handler")
		handler := obj.Handler{Cleanup: m.Flag(fields.Get("cleanup"), "cleanup")}
		for _, clause := range m.List(fields.Get("clauses"), "clauses") {
			handler.Clauses = append(handler.Clauses, m.clause(&clause, c.Types))
		}
		c.Handlers = append(c.Handlers, handler)
		if name := frame.Get("personality"); name != nil {
			c.Personality = m.symbol(m.Name(name, "personality"))
		} else {
			m.Failf(item.Pos, "a frame that has handlers needs a personality")
		}
	}
	return c
}

func (m *Machine) clause(v *minir.Value, types []obj.SymbolID) obj.Clause {
	numbered := func(number *minir.Value) obj.SymbolID {
		if n := m.Int(number, "the number of a type", 1, int64(len(types))); m.Err == nil {
			return types[n-1]
		}
		return 0
	}
	filter := m.Fields(v, "a clause").Get("filter")
	if filter == nil {
		return obj.Clause{Types: []obj.SymbolID{numbered(m.Need(v, "catch", "a clause"))}}
	}
	clause := obj.Clause{Filter: true}
	for _, number := range m.List(filter, "filter") {
		clause.Types = append(clause.Types, numbered(&number))
	}
	return clause
}
