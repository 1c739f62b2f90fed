package dwarf

import "pablo/internal/debug/metadata"

// scope is a function or a block of the source. Each goroutine that meets one parses a copy of its own.
type scope struct {
	node, file metadata.Node
	nesting    int32
	parent     *scope // nil for a function
	function   *scope
	block      *scope      // itself, unless it only says that a part of that block is in another file
	subprogram *subprogram // nil for a block
}

// subprogram has what a function declares, even if none of its code is left to show for it.
type subprogram struct {
	metadata.Entity
	locals []*local
	others []metadata.Node
}

// local is a variable, a parameter or a label.
type local struct {
	node, typ, file metadata.Node
	line, arg       uint32
	flags           metadata.Flags
	align           uint64
	name            string
	scope           *scope
	isLabel         bool
}

func (p *program) knownScope(n metadata.Node) *scope {
	if i := p.slotOf.get(n); i < len(p.scopes) && p.scopes[i].node == n {
		return p.scopes[i]
	}
	return nil
}

func (p *program) scope(n metadata.Node) *scope {
	if s := p.knownScope(n); s != nil {
		return s
	}
	p.descend(n)
	s := p.readScope(n)
	p.depth--
	return s
}

func (p *program) readScope(n metadata.Node) *scope {
	var e metadata.Entity
	if p.Read(n, &e); e.Kind == metadata.Subprogram {
		s := p.addScope(n, e.File)
		s.function, s.subprogram = s, p.subprogramSlab.New()
		s.subprogram.Entity = e
		p.retain(s.subprogram)
		return s
	}
	if e.Kind != metadata.Block && e.Kind != metadata.BlockFile || e.Scope == 0 {
		p.Fail(n, "this is used as a function or as a block within one, but is neither")
	}
	parent := p.scope(e.Scope).block
	if known := p.knownScope(n); known != nil { // its function has retained something in it
		return known
	}
	s := p.addScope(n, e.File)
	if s.parent, s.function, s.nesting = parent, parent.function, parent.nesting+1; s.nesting > maxDepth {
		p.Fail(n, "this lies within more than %d scopes", maxDepth)
	}
	if e.Kind == metadata.BlockFile {
		s.block = parent
	}
	return s
}

func (p *program) addScope(n, file metadata.Node) *scope {
	s := p.scopeSlab.New()
	s.node, s.file, s.block = n, file, s
	p.slotOf.set(n, len(p.scopes))
	p.scopes = append(p.scopes, s)
	return s
}

func (p *program) retain(s *subprogram) {
	for n := range p.Elements(s.Elements) {
		if n == 0 {
			continue
		}
		if kind := p.KindOf(n); kind == metadata.LocalVariable || kind == metadata.Label {
			s.locals = append(s.locals, p.local(n))
		} else {
			s.others = append(s.others, n)
		}
	}
}

func (p *program) knownLocal(n metadata.Node) *local {
	if i := p.slotOf.get(n); i < len(p.locals) && p.locals[i].node == n {
		return p.locals[i]
	}
	return nil
}

func (p *program) local(n metadata.Node) *local {
	if l := p.knownLocal(n); l != nil {
		return l
	}
	var e metadata.Entity
	if p.Read(n, &e); e.Kind != metadata.LocalVariable && e.Kind != metadata.Label || e.Scope == 0 {
		p.Fail(n, "this is used as a variable or a label in some scope, but is neither")
	}
	home := p.scope(e.Scope).block
	if known := p.knownLocal(n); known != nil { // its function has retained it
		return known
	}
	l := p.localSlab.New()
	*l = local{
		node: n, typ: e.Type, file: e.File, line: e.Line, arg: e.Arg, flags: e.Flags, align: e.Align, name: e.Name,
		scope: home, isLabel: e.Kind == metadata.Label,
	}
	p.slotOf.set(n, len(p.locals))
	p.locals = append(p.locals, l)
	return l
}
