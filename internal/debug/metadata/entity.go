package metadata

import (
	"debug/dwarf"
	"strings"

	"pablo/internal/base/diag"
)

// Kind is the class of an Entity. Its Tag may say more.
type Kind uint8

const (
	BasicType Kind = iota
	DerivedType
	CompositeType
	SubroutineType
	OtherType // of Fortran or Ada: only its name is read
	Subrange
	Enumerator
	TemplateParameter
	Subprogram
	Block
	BlockFile // the part of a block that is in another file
	Namespace
	GlobalVariable
	GlobalExpression
	LocalVariable
	Label
	Import
	Macro
	MacroFile
	FileScope // a DIFile or a DICompileUnit, whose fields are not read
)

// Entity is a part of the source program. Each kind has only some of the fields.
type Entity struct {
	Kind              Kind
	Access            uint8 // as DWARF numbers these three
	Encoding          uint16
	Convention        uint16
	Tag               dwarf.Tag
	Flags             Flags
	Name, LinkageName string

	Scope, File    Node
	Type           Node // its own, or the one that it is derived from
	Elements       Node // a tuple of members, of parameters' types, or of the locals that must not be forgotten
	TemplateParams Node
	Declaration    Node
	Holder         Node // the class that has the virtual table
	Discriminator  Node // the member that chooses a variant
	Target         Node // what is imported, or the variable of a GlobalExpression
	Unit           Node
	Expression     Node

	Line, Column, ScopeLine uint32
	Arg                     uint32 // 1 for the first parameter
	VirtualIndex            uint32
	Size, Align, Offset     uint64 // in bits

	Value        Operand // a constant, a count of elements, or the class of a pointer to a member
	Lower, Upper Operand
}

// Flags are the properties that an Entity has or lacks.
type Flags uint32

const (
	Declared Flags = 1 << iota // a type that is defined elsewhere
	Defined                    // a function or a variable that is defined here
	LocalToUnit
	Artificial
	Explicit
	Prototyped
	Virtual
	PureVirtual
	Vector
	StaticMember
	LValueReference
	RValueReference
	ExportsSymbols
	BitField
	NoReturn
	PassedByValue
	PassedByReference
	EnumClass
	Deleted
	MainProgram
	Defaulted
	Unsigned
	BigEndian
)

// Read parses an entity.
func (x *Index) Read(n Node, e *Entity) {
	var c cursor
	*e = Entity{}
	switch e.Kind, e.Tag = kindOf(x.open(n, &c), x, n); e.Kind {
	case FileScope:
		return
	case GlobalVariable:
		e.Flags = Defined
	}
	for c.nextField() {
		e.readField(&c)
	}
}

// KindOf parses only the start of an entity.
func (x *Index) KindOf(n Node) Kind {
	var c cursor
	kind, _ := kindOf(x.open(n, &c), x, n)
	return kind
}

// IsArtificial reports whether a type is that of a parameter which the source does not spell, such as this.
func (x *Index) IsArtificial(typ Node) bool {
	// It is asked of every parameter, and few types have any flags.
	line, _, _ := strings.Cut(x.text[x.position(typ):], "\n")
	if !strings.HasPrefix(line, "!DIDerivedType") || strings.HasSuffix(line, ")") && strings.IndexByte(line, 'F') < 0 {
		return false
	}
	var e Entity
	x.Read(typ, &e)
	return e.Flags&Artificial != 0
}

// ReadAs is Read for a node that must be of one kind, which what describes.
func (x *Index) ReadAs(n Node, e *Entity, kind Kind, what string) {
	if x.Read(n, e); e.Kind != kind {
		x.Fail(n, "this is used as %s, but is none", what)
	}
}

// kindOf also gives the tag, if it follows from the kind.
func kindOf(name string, x *Index, n Node) (Kind, dwarf.Tag) {
	switch name {
	case "DIBasicType":
		return BasicType, dwarf.TagBaseType
	case "DIDerivedType":
		return DerivedType, 0
	case "DICompositeType":
		return CompositeType, 0
	case "DISubroutineType":
		return SubroutineType, dwarf.TagSubroutineType
	case "DIStringType", "DISubrangeType", "DIFixedPointType":
		return OtherType, 0
	case "DISubrange", "DIGenericSubrange":
		return Subrange, dwarf.TagSubrangeType
	case "DIEnumerator":
		return Enumerator, dwarf.TagEnumerator
	case "DITemplateTypeParameter":
		return TemplateParameter, dwarf.TagTemplateTypeParameter
	case "DITemplateValueParameter":
		return TemplateParameter, dwarf.TagTemplateValueParameter
	case "DISubprogram":
		return Subprogram, dwarf.TagSubprogram
	case "DILexicalBlock":
		return Block, 0
	case "DILexicalBlockFile":
		return BlockFile, 0
	case "DINamespace":
		return Namespace, dwarf.TagNamespace
	case "DIModule":
		return Namespace, dwarf.TagModule
	case "DICommonBlock":
		return Namespace, dwarf.TagCommonDwarfBlock
	case "DIGlobalVariable":
		return GlobalVariable, dwarf.TagVariable
	case "DIGlobalVariableExpression":
		return GlobalExpression, 0
	case "DILocalVariable":
		return LocalVariable, 0
	case "DILabel":
		return Label, 0
	case "DIImportedEntity":
		return Import, 0
	case "DIMacro":
		return Macro, 0
	case "DIMacroFile":
		return MacroFile, 0
	case "DIFile", "DICompileUnit":
		return FileScope, 0
	}
	x.Fail(n, "a %s cannot be used as a type, a scope or a variable", diag.Shorten(name))
	return 0, 0
}

func (e *Entity) readField(c *cursor) {
	switch c.field {
	case "tag":
		e.Tag = dwarf.Tag(c.constant(tags))
	case "name":
		e.Name = c.string()
	case "linkageName":
		e.LinkageName = c.string()
	case "scope":
		e.Scope = c.node()
	case "file":
		e.File = c.node()
	case "type", "baseType":
		if e.Kind == Macro || e.Kind == MacroFile {
			e.Encoding = c.constant(macroKinds)
		} else {
			e.Type = c.node()
		}
	case "elements", "types", "retainedNodes", "nodes":
		e.Elements = c.node()
	case "templateParams":
		e.TemplateParams = c.node()
	case "declaration":
		e.Declaration = c.node()
	case "vtableHolder", "containingType":
		e.Holder = c.node()
	case "discriminator":
		if e.Kind == CompositeType {
			e.Discriminator = c.node()
		} else {
			c.count()
		}
	case "entity", "var":
		e.Target = c.node()
	case "unit":
		e.Unit = c.node()
	case "expr":
		e.Expression = c.node()
	case "line":
		e.Line = c.smallCount()
	case "column":
		e.Column = c.smallCount()
	case "scopeLine":
		e.ScopeLine = c.smallCount()
	case "arg":
		e.Arg = c.smallCount()
	case "virtualIndex":
		e.VirtualIndex = c.smallCount()
	case "size":
		e.Size = c.bits()
	case "offset":
		e.Offset = c.bits()
	case "align":
		e.Align = c.count()
	case "encoding":
		e.Encoding = c.constant(encodings)
	case "cc":
		e.Convention = conventions[c.word()]
	case "value", "extraData", "count":
		e.Value = c.skip()
	case "lowerBound":
		e.Lower = c.skip()
	case "upperBound":
		e.Upper = c.skip()
	case "flags", "spFlags":
		for more := true; more; more = c.accept('|') {
			e.addFlag(c.word())
		}
	case "isLocal":
		e.set(LocalToUnit, c.boolean())
	case "isDefinition":
		e.set(Defined, c.boolean())
	case "exportSymbols":
		e.set(ExportsSymbols, c.boolean())
	case "defaulted":
		e.set(Defaulted, c.boolean())
	case "isUnsigned":
		e.set(Unsigned, c.boolean())
	default:
		c.skip()
	}
}

func (e *Entity) set(flag Flags, on bool) {
	if e.Flags &^= flag; on {
		e.Flags |= flag
	}
}

// addFlag ignores those that say nothing to a debugger on ELF.
func (e *Entity) addFlag(name string) {
	switch name {
	case "DIFlagPublic":
		e.Access = 1
	case "DIFlagProtected":
		e.Access = 2
	case "DIFlagPrivate":
		e.Access = 3
	default:
		e.Flags |= flags[name]
	}
}
