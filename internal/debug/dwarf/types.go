package dwarf

import (
	dw "debug/dwarf"
	"math/big"
	"slices"

	"pablo/internal/debug/metadata"
)

const (
	attrTemplateName dw.Attr = 0x2110
	attrVector       dw.Attr = 0x2107
)

// flagAttributes are the flags that become an attribute with no value, whatever has them.
var flagAttributes = [...]struct {
	flag metadata.Flags
	name dw.Attr
}{
	{metadata.Declared, dw.AttrDeclaration}, {metadata.Artificial, dw.AttrArtificial},
	{metadata.Explicit, dw.AttrExplicit}, {metadata.Vector, attrVector},
	{metadata.LValueReference, dw.AttrReference}, {metadata.RValueReference, dw.AttrRvalueReference},
	{metadata.ExportsSymbols, dw.AttrExportSymbols}, {metadata.NoReturn, dw.AttrNoreturn},
	{metadata.EnumClass, dw.AttrEnumClass}, {metadata.Deleted, dw.AttrDeleted},
	{metadata.MainProgram, dw.AttrMainSubprogram}, {metadata.Defaulted, dw.AttrDefaultValue},
}

// properties gives the current entry what any kind may have.
func (u *unit) properties(e *metadata.Entity) {
	const elsewhere = metadata.Defined | metadata.LocalToUnit | metadata.Prototyped | metadata.PassedByValue
	u.nonzero(dw.AttrAccessibility, uint64(e.Access))
	if u.nonzero(dw.AttrAlignment, e.Align/8); e.Flags&^elsewhere == 0 {
		return
	}
	for _, a := range &flagAttributes {
		if e.Flags&a.flag != 0 {
			u.attribute(a.name, formPresent)
		}
	}
	switch {
	case e.Flags&metadata.PureVirtual != 0:
		u.number(dw.AttrVirtuality, 2)
	case e.Flags&metadata.Virtual != 0:
		u.number(dw.AttrVirtuality, 1)
	}
	if e.Flags&metadata.BigEndian != 0 {
		u.number(dw.AttrEndianity, 1)
	}
}

func (u *unit) describeType(id, parent entryID, e *metadata.Entity) {
	if e.Kind == metadata.OtherType {
		u.begin(id, parent, dw.TagUnspecifiedType)
		u.string(dw.AttrName, e.Name)
		return
	}
	u.begin(id, parent, e.Tag)
	u.named(e)
	switch e.Kind {
	case metadata.BasicType:
		if u.properties(e); e.Tag != dw.TagUnspecifiedType {
			u.nonzero(dw.AttrEncoding, uint64(e.Encoding))
			u.number(dw.AttrByteSize, (e.Size+7)/8)
		}
	case metadata.DerivedType:
		u.describeDerived(id, e)
	case metadata.CompositeType:
		u.describeComposite(id, e)
	case metadata.SubroutineType:
		u.properties(e)
		u.nonzero(dw.AttrCalling, uint64(e.Convention))
		u.describeResult(e.Elements, true)
		u.describeTypeList(id, e.Elements)
	default:
		u.Fail(u.entry(id).node, "this is used as a type, but is none")
	}
}

func (u *unit) describeDerived(id entryID, e *metadata.Entity) {
	if e.Tag == dw.TagFriend {
		u.refer(dw.AttrFriend, e.Type)
		return
	}
	u.refer(dw.AttrType, e.Type)
	switch {
	case e.Flags&metadata.StaticMember != 0:
		u.flag(dw.AttrExternal, true)
		u.flag(dw.AttrDeclaration, true)
		u.constant(dw.AttrConstValue, e.Value, e.Type)
	case e.Tag == dw.TagInheritance && e.Flags&metadata.Virtual != 0:
		// Its offset is in the virtual table, this many bytes before the address that the object has.
		find := buffer{bytes: []byte{opDup, opDeref, opConstant}}
		find.unsigned(e.Offset)
		u.block(dw.AttrDataMemberLoc, formExpression, append(find.bytes, opMinus, opDeref, opPlus))
	case e.Flags&metadata.BitField != 0:
		u.number(dw.AttrBitSize, e.Size)
		u.number(dw.AttrDataBitOffset, e.Offset)
	case e.Tag == dw.TagMember || e.Tag == dw.TagInheritance:
		u.number(dw.AttrDataMemberLoc, e.Offset/8)
	case e.Tag == dw.TagPtrToMemberType:
		u.refer(dw.AttrContainingType, u.Value(e.Value).Node)
	case isPointer(e.Tag):
		e.Flags &^= metadata.Artificial // that is said of the parameter which has this type
	}
	if u.properties(e); e.Tag == dw.TagTemplateAlias {
		u.describeTemplate(id, u.Value(e.Value).Node)
	}
}

func (u *unit) describeComposite(id entryID, e *metadata.Entity) {
	const byReference, byValue = 4, 5
	u.properties(e)
	u.refer(dw.AttrType, e.Type)
	u.refer(dw.AttrContainingType, e.Holder)
	isSized := e.Flags&metadata.Declared == 0 || e.Tag == dw.TagEnumerationType && e.Size != 0
	if e.Tag == dw.TagArrayType {
		isSized = e.Flags&metadata.Vector != 0
	}
	if isSized {
		u.number(dw.AttrByteSize, e.Size/8)
	}
	switch {
	case e.Flags&metadata.PassedByReference != 0:
		u.number(dw.AttrCalling, byReference)
	case e.Flags&metadata.PassedByValue != 0:
		u.number(dw.AttrCalling, byValue)
	}
	u.describeTemplate(id, e.TemplateParams)
	var member metadata.Entity
	for n := range u.Elements(e.Elements) {
		if n != 0 {
			u.Read(n, &member)
			u.describeMember(n, id, &member)
		}
	}
}

// describeMember gives a new entry to each member that nothing can refer to. Their nodes may be shared.
func (u *unit) describeMember(n metadata.Node, parent entryID, e *metadata.Entity) {
	switch {
	case e.Kind == metadata.Enumerator:
		u.add(parent, e.Tag)
		u.string(dw.AttrName, e.Name)
		u.integer(dw.AttrConstValue, u.Value(e.Value), e.Flags&metadata.Unsigned == 0)
	case e.Kind == metadata.Subrange:
		u.describeSubrange(parent, e)
	case e.Tag == dw.TagVariantPart:
		u.describeVariants(parent, e)
	case isSharedMember(e):
		u.describe(u.entryFor(n), parent, e)
	case e.Kind == metadata.DerivedType && slices.Contains(partsOfClasses, e.Tag):
		u.describeType(u.reserveEntry(0), parent, e)
	default:
		u.entryFor(n)
	}
}

// isSharedMember reports whether e declares a method or a static member, to which a definition may refer.
func isSharedMember(e *metadata.Entity) bool {
	return e.Kind == metadata.Subprogram && e.Flags&metadata.Defined == 0 ||
		e.Kind == metadata.DerivedType && e.Flags&metadata.StaticMember != 0
}

var partsOfClasses = []dw.Tag{dw.TagMember, dw.TagInheritance, dw.TagFriend}

func (u *unit) describeSubrange(parent entryID, e *metadata.Entity) {
	if u.indexType == 0 {
		u.indexType = u.add(rootEntry, dw.TagBaseType)
		u.string(dw.AttrName, "__ARRAY_SIZE_TYPE__")
		u.number(dw.AttrByteSize, 8)
		u.number(dw.AttrEncoding, encodingUnsigned)
	}
	u.add(parent, e.Tag)
	u.reference(dw.AttrType, u.indexType)
	u.bound(dw.AttrLowerBound, e.Lower)
	u.bound(dw.AttrUpperBound, e.Upper)
	u.bound(dw.AttrCount, e.Value)
}

// bound may be a variable. If that is in a function with several instances, no one entry has its place.
func (u *unit) bound(name dw.Attr, o metadata.Operand) {
	if o == 0 {
		return
	}
	switch v := u.Value(o); {
	case v.Node != 0:
		if l := u.listedLocal(v.Node); l != nil && !u.listed(l.scope.function).isShared() {
			u.reference(name, u.knownEntry(v.Node))
		}
	case v.Number != nil && (v.Number.Sign() >= 0 || name != dw.AttrCount):
		u.integer(name, v, true)
	}
}

// describeVariants describes an enum of Rust's: a member that chooses, and one for each of its values.
func (u *unit) describeVariants(parent entryID, e *metadata.Entity) {
	id := u.add(parent, dw.TagVariantPart)
	var member metadata.Entity
	isSigned := false
	if e.Discriminator != 0 {
		chooser := u.reserveEntry(0)
		u.reference(dw.AttrDiscr, chooser)
		u.readMember(e.Discriminator, e.Discriminator, &member)
		u.describeType(chooser, id, &member)
		isSigned = u.layoutOf(member.Type).signed
	}
	for n := range u.Elements(e.Elements) {
		u.readMember(e.Elements, n, &member)
		variant := u.add(id, dw.TagVariant)
		u.integer(dw.AttrDiscrValue, u.Value(member.Value), isSigned)
		u.describeType(u.reserveEntry(0), variant, &member)
	}
}

func (u *unit) readElement(list, n metadata.Node, e *metadata.Entity) {
	if n == 0 {
		u.Fail(list, "this list cannot hold null")
	}
	u.Read(n, e)
}

func (u *unit) readMember(list, n metadata.Node, e *metadata.Entity) {
	if u.readElement(list, n, e); e.Kind != metadata.DerivedType || e.Tag != dw.TagMember {
		u.Fail(n, "this is used as a member, but is none")
	}
}

func (u *unit) describeTemplate(parent entryID, parameters metadata.Node) {
	var e metadata.Entity
	for n := range u.Elements(parameters) {
		if u.describeTemplateParameter(parent, parameters, n, &e); e.Tag != metadata.TagTemplateParameterPack {
			continue
		}
		pack, members := u.current, u.Value(e.Value).Node
		for member := range u.Elements(members) {
			u.describeTemplateParameter(pack, members, member, &e)
		}
	}
}

func (u *unit) describeTemplateParameter(parent entryID, list, n metadata.Node, e *metadata.Entity) {
	if u.readElement(list, n, e); e.Kind != metadata.TemplateParameter {
		u.Fail(n, "this is used as a template's parameter, but is none")
	}
	u.add(parent, e.Tag)
	u.string(dw.AttrName, e.Name)
	u.refer(dw.AttrType, e.Type)
	switch u.properties(e); e.Tag {
	case metadata.TagTemplateTemplateParameter:
		u.string(attrTemplateName, u.Value(e.Value).Text)
	case dw.TagTemplateValueParameter:
		u.constant(dw.AttrConstValue, e.Value, e.Type)
	}
}

// constant gives the current entry an operand's value, if that is a number.
func (u *unit) constant(name dw.Attr, o metadata.Operand, typ metadata.Node) {
	if v := u.Value(o); v.Number != nil {
		u.integer(name, v, v.Number.Sign() < 0 && u.layoutOf(typ).signed)
	}
}

// integer writes a number, which LLVM prints with a sign whether it has one or not.
func (u *unit) integer(name dw.Attr, v metadata.Value, isSigned bool) {
	if v.Number == nil {
		return
	}
	bits := v.Bits
	if bits == 0 {
		bits = 64 * (1 + max(v.Number.BitLen()-1, 0)/64)
	}
	pattern := v.Number
	if pattern.Sign() < 0 {
		pattern = new(big.Int).Mod(pattern, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	switch {
	case !v.IsFloat && isSigned && v.Number.Sign() < 0 && v.Number.IsInt64():
		u.attribute(name, formSigned).signed(v.Number.Int64())
	case !v.IsFloat && pattern.IsUint64():
		u.number(name, pattern.Uint64())
	default:
		bytes := pattern.FillBytes(make([]byte, (max(bits, pattern.BitLen())+7)/8))
		slices.Reverse(bytes)
		u.block(name, formBlock, bytes)
	}
}
