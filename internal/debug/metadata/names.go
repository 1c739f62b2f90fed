package metadata

import (
	"debug/dwarf"
	"strings"
)

// GNU's tags for templates.
const (
	TagTemplateTemplateParameter dwarf.Tag = 0x4106
	TagTemplateParameterPack     dwarf.Tag = 0x4107
)

// numbered gives each run of names the numbers from its key on. A - stands for a number with no name.
func numbered(prefix string, runs map[uint16]string) map[string]uint16 {
	numbers := map[string]uint16{}
	for first, run := range runs {
		for i, name := range strings.Fields(run) {
			if name != "-" {
				numbers[prefix+name] = first + uint16(i)
			}
		}
	}
	return numbers
}

var tags = numbered("DW_TAG_", map[uint16]string{
	0x01: `array_type class_type - enumeration_type - - - imported_declaration - - - - member - pointer_type
		reference_type - string_type structure_type - subroutine_type typedef union_type - variant - - inheritance
		- module ptr_to_member_type set_type subrange_type - - base_type - const_type - - file_type friend namelist`,
	0x2f: `template_type_parameter template_value_parameter - - variant_part variable volatile_type - restrict_type
		interface_type - imported_module unspecified_type`,
	0x42:   `rvalue_reference_type template_alias - - - atomic_type - - - immutable_type`,
	0x4106: `GNU_template_template_param GNU_template_parameter_pack`,
})

var encodings = numbered("DW_ATE_", map[uint16]string{
	0x01: `address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal
		numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII`,
})

var languages = numbered("DW_LANG_", map[uint16]string{
	0x01: `C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI
		ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift
		Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17
		C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo`,
	0x8001: `Mips_Assembler`,
})

var conventions = numbered("DW_CC_", map[uint16]string{
	0x02: `program nocall`,
	0xc1: `LLVM_Win64 LLVM_X86_64SysV`,
	0xc9: `LLVM_PreserveMost LLVM_PreserveAll`,
})

var macroKinds = numbered("DW_MACINFO_", map[uint16]string{0x01: `define undef start_file end_file`})

var flags = map[string]Flags{
	"DIFlagFwdDecl": Declared, "DIFlagArtificial": Artificial, "DIFlagExplicit": Explicit,
	"DIFlagPrototyped": Prototyped, "DIFlagVirtual": Virtual, "DIFlagVector": Vector,
	"DIFlagStaticMember": StaticMember, "DIFlagLValueReference": LValueReference,
	"DIFlagRValueReference": RValueReference, "DIFlagExportSymbols": ExportsSymbols, "DIFlagBitField": BitField,
	"DIFlagNoReturn": NoReturn, "DIFlagTypePassByValue": PassedByValue, "DIFlagTypePassByReference": PassedByReference,
	"DIFlagEnumClass": EnumClass, "DIFlagBigEndian": BigEndian,
	"DISPFlagVirtual": Virtual, "DISPFlagPureVirtual": PureVirtual, "DISPFlagLocalToUnit": LocalToUnit,
	"DISPFlagDefinition": Defined, "DISPFlagDeleted": Deleted, "DISPFlagMainSubprogram": MainProgram,
}
