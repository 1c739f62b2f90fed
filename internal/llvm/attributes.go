package llvm

import (
	"cmp"
	"strings"

	"pablo/internal/graph"
)

// functionAttrs are the attributes of a function or a call.
type functionAttrs struct {
	graph.Attrs
	align    int64
	noUnwind bool
	naked    bool
	keepsAll bool // it must keep every register
	hooked   bool // a pass of LLVM's has yet to add calls at its entry or exit

	hardening   graph.Hardening // with the sizes as stated, or zero
	probes      bool
	noPLT       bool
	complaint   *graph.Complaint
	textSection string
	sections    [dataKinds]string // of a variable

	vectorBits int // of the widest register that its target features allow, or zero if it has none
}

func (a *functionAttrs) merge(other functionAttrs) {
	a.Attrs |= other.Attrs
	a.align = max(a.align, other.align)
	a.noUnwind = a.noUnwind || other.noUnwind
	a.naked = a.naked || other.naked
	a.keepsAll = a.keepsAll || other.keepsAll
	a.hooked = a.hooked || other.hooked
	a.vectorBits = max(a.vectorBits, other.vectorBits)
	a.hardening.Protector = max(a.hardening.Protector, other.hardening.Protector)
	a.hardening.BufferSize = cmp.Or(a.hardening.BufferSize, other.hardening.BufferSize)
	a.hardening.ProbeSize = cmp.Or(a.hardening.ProbeSize, other.hardening.ProbeSize)
	a.probes = a.probes || other.probes
	a.noPLT = a.noPLT || other.noPLT
	a.complaint = cmp.Or(a.complaint, other.complaint)
	a.textSection = cmp.Or(a.textSection, other.textSection)
	for kind, name := range other.sections {
		a.sections[kind] = cmp.Or(a.sections[kind], name)
	}
}

// defences fills in LLVM's defaults.
func (a *functionAttrs) defences() (h graph.Hardening) {
	if h.Protector = a.hardening.Protector; h.Protector != graph.ProtectNone {
		h.BufferSize = cmp.Or(a.hardening.BufferSize, 8)
	}
	if a.probes {
		h.ProbeSize = cmp.Or(a.hardening.ProbeSize, 4096)
	}
	return h
}

var protectors = map[string]graph.Protector{
	"ssp": graph.ProtectBuffers, "sspstrong": graph.ProtectStrong, "sspreq": graph.ProtectAll,
}

var attrsByName = map[string]graph.Attrs{
	"noreturn":      graph.NoReturn,
	"returns_twice": graph.ReturnsTwice,
	"willreturn":    graph.WillReturn,
	"readnone":      graph.NoReads | graph.NoWrites,
	"readonly":      graph.NoWrites,
	"writeonly":     graph.NoReads,
	"nocf_check":    graph.NoLandingMark,
	"cold":          graph.Cold,
	"alignstack":    graph.Realigns,
	"nobuiltin":     graph.NoBuiltins,
	"noinline":      graph.NoInline,
	"alwaysinline":  graph.AlwaysInline,
	"inlinehint":    graph.InlineHint,
	"noredzone":     graph.KeepFramePointer, // such a frame lies wholly above the stack pointer
}

// parseFunctionAttr takes one attribute, if the token can start one. Unknown words are passed over.
func (p *parser) parseFunctionAttr(a *functionAttrs) bool {
	switch p.token {
	case tokenGroup:
		if _, ok := decimal(p.name()); !ok {
			return false
		}
		a.merge(p.unit.groups[p.name()])
		p.next()
	case tokenString:
		p.parseFunctionSetting(a)
	case tokenWord:
		p.parseFunctionWord(a)
	default:
		return false
	}
	return true
}

func (p *parser) parseFunctionSetting(a *functionAttrs) {
	key, setting := p.parseString(), ""
	if p.accept('=') {
		setting = p.parseString()
	}
	switch {
	case key == "frame-pointer" && setting == "all":
		a.Attrs |= graph.KeepFramePointer
	case strings.HasPrefix(key, "no-builtin"):
		a.Attrs |= graph.NoBuiltins
	case key == "frame-pointer" && strings.HasPrefix(setting, "non-leaf"):
		a.Attrs |= graph.NonLeafFramePointer
	case key == "disable-tail-calls" && setting == "true":
		a.Attrs |= graph.NoTailCalls
	case key == "stack-protector-buffer-size":
		a.hardening.BufferSize, _ = decimal(setting)
	case key == "stack-probe-size":
		a.hardening.ProbeSize, _ = decimal(setting)
	case key == "probe-stack":
		a.probes = true
	case key == "dontcall-error", key == "dontcall-warn":
		a.complaint = &graph.Complaint{Message: setting, Fatal: key == "dontcall-error"}
	case key == "implicit-section-name":
		a.textSection = setting
	case key == "bss-section":
		a.sections[zeroData] = setting
	case key == "data-section":
		a.sections[writableData] = setting
	case key == "rodata-section":
		a.sections[readOnlyData] = setting
	case key == "relro-section":
		a.sections[relocatedData] = setting
	case key == "stackrealign":
		a.Attrs |= graph.Realigns
	case strings.HasPrefix(key, "instrument-function-"), key == "fentry-call":
		a.hooked = true
	case key == "no_caller_saved_registers":
		a.keepsAll = true
	case key == "target-features" && strings.Contains(setting, "+avx512f"):
		a.vectorBits = 512
	case key == "target-features" && strings.Contains(setting, "+avx"):
		a.vectorBits = 256
	case key == "target-features":
		a.vectorBits = 128
	}
}

func (p *parser) parseFunctionWord(a *functionAttrs) {
	switch word := p.text(); word {
	case "memory":
		a.Attrs |= p.parseMemoryEffects()
	case "align":
		p.next()
		p.accept('=')
		a.align = p.parseAlign(maxObjectAlign)
	default:
		a.Attrs |= attrsByName[word]
		a.noUnwind = a.noUnwind || word == "nounwind"
		a.noPLT = a.noPLT || word == "nonlazybind"
		a.hardening.Protector = max(a.hardening.Protector, protectors[word])
		a.naked = a.naked || word == "naked"
		if p.skipWord(); p.accept('=') {
			p.skip()
		}
	}
}

func (p *parser) parseMemoryEffects() graph.Attrs {
	attrs := graph.NoReads | graph.NoWrites
	p.next()
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		p.accept(tokenLabel)
		switch p.text() {
		case "none":
		case "read":
			attrs &^= graph.NoReads
		case "write":
			attrs &^= graph.NoWrites
		case "readwrite":
			attrs = 0
		default:
			p.expected("none, read, write or readwrite")
		}
		p.next()
	}
	return attrs
}

// parseParamAttrs takes the attributes of a parameter, an argument or a result.
func (p *parser) parseParamAttrs() (param graph.Param) {
	var align int64
	for p.token == tokenWord || p.token == tokenString {
		switch word := p.text(); word {
		case "noundef", "nonnull", "nocapture", "captures", "readonly", "readnone", "writeonly", "writable",
			"dereferenceable", "dereferenceable_or_null", "range", "initializes", "nofpclass", "nofree", "immarg",
			"returned", "dead_on_unwind", "dead_on_return", "allocalign", "allocptr", "elementtype", "noext", "inreg", "byref":
		case "zeroext":
			param.Extend = graph.Zext
		case "signext":
			param.Extend = graph.Sext
		case "noalias":
			param.NoAlias = true
		case "sret":
			param.Result = true
		case "align":
			p.next()
			bracketed := p.accept('(')
			if align = p.parseAlign(maxPointerAlign); bracketed {
				p.expect(')')
			}
			continue
		case "byval":
			p.next()
			p.expect('(')
			t := p.types[p.parseSizedType()]
			if t.size > maxFrameSize {
				p.fail("a byval argument is larger than the limit of 1 GiB")
			}
			param.ByValue, param.Align = t.size, t.align
			p.expect(')')
			continue
		case "nest", "inalloca", "preallocated", "swiftself", "swiftasync", "swifterror", "alignstack":
			p.refuse("the parameter attribute %s is not supported", word)
		default:
			if p.token == tokenWord {
				return p.withAlign(param, align)
			}
			if p.next(); p.accept('=') {
				p.parseString()
			}
			continue
		}
		p.skipWord()
	}
	return p.withAlign(param, align)
}

// withAlign applies a stated alignment, which matters only to the copy that byval makes.
func (p *parser) withAlign(param graph.Param, align int64) graph.Param {
	if param.Align == 0 || align == 0 {
		return param
	}
	if align > maxObjectAlign {
		p.fail("a byval argument's alignment must be at most %d", maxObjectAlign)
	}
	param.Align = align
	return param
}

// parseConvention takes a calling convention. All that it accepts pass arguments as C does.
// It reports whether callers may count on more registers being kept.
func (p *parser) parseConvention() (keepsMore bool) {
	switch word := p.text(); word {
	case "ccc", "fastcc", "coldcc", "x86_64_sysvcc":
	case "preserve_mostcc", "preserve_allcc":
		keepsMore = true
	default:
		if n := len(word); p.token == tokenWord && n >= 2 && (word[n-2:] == "cc" || word[:2] == "cc") {
			p.refuse("the calling convention %s is not supported; use the C convention", shorten(word))
		}
		return false
	}
	p.next()
	return keepsMore
}

// appendParams flattens a parameter or result. Attributes that do not suit its type are dropped.
func (p *parser) appendParams(params []graph.Param, id typeID, attrs graph.Param) []graph.Param {
	t := p.types[id]
	if t.value == graph.Void {
		p.partScratch = p.flatten(p.partScratch[:0], id, 0)
		for _, part := range p.partScratch {
			params = append(params, graph.Param{Type: part.typ})
		}
		return params
	}
	if id == typePtr {
		attrs.Type, attrs.Extend = graph.Ptr, 0
		return append(params, attrs)
	}
	param := graph.Param{Type: t.value}
	if t.kind == kindInt && t.value.Bits() < 32 {
		param.Extend = attrs.Extend
	}
	return append(params, param)
}
