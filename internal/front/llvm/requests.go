package llvm

import (
	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
)

// requests is all that the IR can ask of a back end, and what becomes of it. The parser knows
// attributes, flags and the like only from here. A test keeps docs/llvm-requests.md the same.
var requests = []requestGroup{
	{"Attributes of functions and calls", onSymbol, functionRequests},
	{"Placement of functions and variables", onSymbol, placementRequests},
	{"Attributes of parameters and results", onParam, paramRequests},
	{"Target features that harden code or change the ABI", onFeature, featureRequests},
	{"Calling conventions", onConvention, conventionRequests},
	{"Linkage, visibility and thread-local storage", onLinkage, linkageRequests},
	{"Comdat kinds", onComdat, comdatRequests},
	{"Module flags", onModuleFlag, flagRequests},
	{"LLVM's own variables", onSpecialGlobal, specialRequests},
	{"Named metadata", onNamedMetadata, namedMetadataRequests},
	{"Attached metadata", onAttachment, attachmentRequests},
}

const (
	onlyFacts    = "facts that only allow an optimization"
	onlyTuning   = "advice on speed or size"
	otherPass    = "for a pass of LLVM's that pablo does not have"
	otherTarget  = "for other processors or object formats"
	runSanitizer = "let clang run its passes (no -disable-llvm-passes), which add the checks"
	useAssembly  = "move the function to a .s file"
)

var functionRequests = []request{
	honour(`ssp`, "a canary if the frame has a large array of bytes", protects(module.ProtectBuffers)),
	honour(`sspstrong`, "a canary if it has any array, or an address is taken", protects(module.ProtectStrong)),
	honour(`sspreq`, "always a canary", protects(module.ProtectAll)),
	honour(`"stack-protector-buffer-size"`, "what is large; 8 by default",
		func(p *parser, v string) { p.attrs.hardening.BufferSize = max(p.sizeOf(v), 1) }),
	honour(`"probe-stack"`, "the stack is probed inline, even if a routine is named",
		func(p *parser, _ string) { p.attrs.probes = true }),
	honour(`"stack-probe-size"`, "how often; 4096 by default",
		func(p *parser, v string) { p.attrs.hardening.ProbeSize = p.sizeOf(v) }),
	honour(`nocf_check`, "no landing mark, or a call that needs none", sets(graph.NoLandingMark)),
	honour(`"frame-pointer"="all" "frame-pointer"="reserved" "no-frame-pointer-elim"="true"`,
		"a frame pointer", sets(graph.KeepFramePointer)),
	honour(`"frame-pointer"="non-leaf" "frame-pointer"="non-leaf-no-reserve" "no-frame-pointer-elim-non-leaf"`,
		"a frame pointer if it calls", sets(graph.NonLeafFramePointer)),
	honour(`noredzone`, "a frame that lies wholly above the stack pointer", sets(graph.KeepFramePointer)),
	honour(`"stackrealign" alignstack(1) alignstack(2) alignstack(4) alignstack(8) alignstack(16) alignstack(32)`,
		"the frame is aligned to 32 bytes on entry", sets(graph.Realigns)),
	honour(`"disable-tail-calls"="true"`, "only `musttail` calls become jumps", sets(graph.NoTailCalls)),
	honour(`"no-jump-tables"="true"`, "a switch becomes comparisons", sets(graph.NoJumpTables)),
	honour(`nonlazybind`, "calls go through the GOT", func(p *parser, _ string) { p.attrs.noPLT = true }),
	honour(`"dontcall-error"`, "an error if a call is left after optimization", complains(true)),
	honour(`"dontcall-warn"`, "likewise a warning", complains(false)),
	honour(`"target-features"`, "the function's [extensions](llvm.md#processor-features)", (*parser).setFeatures),
	honour(`"target-cpu"`, "likewise", func(p *parser, v string) { p.attrs.processor.CPU = cpu.Named(v) }),
	honour(`"min-legal-vector-width"`, "up to 256, it may keep vectors out of the AVX-512 registers at a call",
		func(p *parser, v string) { p.attrs.processor.NeededWidth = max(bitsOf(v), 1) }),
	honour(`"prefer-vector-width"`, "under 512, it does",
		func(p *parser, v string) { p.attrs.processor.PreferredWidth = bitsOf(v) }),
	honour(`"tune-cpu"`, "only its preferred width counts",
		func(p *parser, v string) { p.attrs.processor.Tune = cpu.Named(v) }),
	honour(`noimplicitfloat`, "vector registers hold only the function's own floats and vectors",
		func(p *parser, _ string) { p.attrs.processor.NoImplicitVectors = true }),
	honour(`"use-soft-float"="true"`, "as `+soft-float`", func(p *parser, _ string) { p.setFeatures("+soft-float") }),
	honour(`nobuiltin "no-builtins" "no-builtin-*"`,
		"no call of the C library is replaced, and no loop becomes one", sets(graph.NoBuiltins)),
	honour(`strictfp`, "likewise; it is not inlined into other functions, nor they into it", func(p *parser, _ string) {
		p.attrs.Attrs, p.attrs.strictFloats = p.attrs.Attrs|graph.NoBuiltins, true
	}),
	honour(`naked`, "no prologue or epilogue", func(p *parser, _ string) { p.attrs.naked = true }),
	honour(`"instrument-function-entry"`, "a call of that function on entry; it is then never inlined",
		func(p *parser, name string) { p.attrs.entryHook = name }),
	honour(`"instrument-function-exit"`, "likewise before each return",
		func(p *parser, name string) { p.attrs.exitHook = name }),
	honour(`"instrument-function-entry-inlined"="mcount"
		"instrument-function-entry-inlined"="__cyg_profile_func_enter_bare"`,
		"a call after the prologue", func(p *parser, name string) { p.attrs.bareHook = name }),
	honour(`presplitcoroutine "coroutine.presplit"`, "it is cut into plain functions",
		func(p *parser, _ string) { p.attrs.isCoroutine = true }),
	honour(`noinline`, "never inlined", sets(graph.NoInline)),
	honour(`optnone`, "never inlined, but optimized at the level given to pablo", func(p *parser, _ string) {
		p.attrs.Attrs, p.attrs.unoptimized = p.attrs.Attrs|graph.NoInline, true
	}),
	honour(`alwaysinline`, "inlined where possible, at every level", sets(graph.AlwaysInline)),
	honour(`inlinehint`, "inlined more readily", sets(graph.InlineHint)),
	honour(`optsize`, "as `-Os`", func(p *parser, _ string) { p.attrs.thrift = max(p.attrs.thrift, module.Small) }),
	honour(`minsize`, "as `-Oz`", func(p *parser, _ string) { p.attrs.thrift = module.Smallest }),
	honour(`cold`, "its calls are taken to be rare", sets(graph.Cold)),
	honour(`returns_twice`, "its callers keep their variables in memory", sets(graph.ReturnsTwice)),
	honour(`noreturn`, "control ends at a call", sets(graph.NoReturn)),
	honour(`willreturn`, "an unused call that writes nothing may go", sets(graph.WillReturn)),
	honour(`nounwind`, "an `invoke` of it is a call", sets(graph.NoUnwind)),
	honourBy(`memory`, "whether it reads or writes at all", (*parser).parseMemoryEffects),
	honour(`readnone`, "as `memory(none)`", sets(graph.NoReads|graph.NoWrites)),
	honour(`readonly`, "as `memory(read)`", sets(graph.NoWrites)),
	honour(`writeonly`, "as `memory(write)`", sets(graph.NoReads)),
	honour(`allocsize`, "the size of its result, for `objectsize`", (*parser).setSizeArguments),
	honour(`uwtable`, "every function has unwind tables, good at each instruction", nil),
	honour(`null_pointer_is_valid "null-pointer-is-valid"`,
		"null may be an object's address", func(p *parser, _ string) { p.attrs.nullIsValid = true }),
	honour(`nomerge`, "calls are never merged", nil),
	honour(`"frame-pointer"="none" "no-frame-pointer-elim"="false" "disable-tail-calls"="false"
		"no-jump-tables"="false" "use-soft-float"="false" "fentry-call"="false" "zero-call-used-regs"="skip"
		"patchable-function-entry"="0" "patchable-function-prefix"="0" "function-instrument"="xray-never"`,
		"the default", nil),

	skip(`mustprogress nocallback nofree norecurse nosync speculatable builtin nocreateundeforpoison
		argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly allockind "alloc-family"
		"alloc-variant-zeroed" "modular-format" "vector-function-abi-variant" "_ZGV*" "llvm.assume" "thunk"`,
		onlyFacts),
	skip(`"approx-func-fp-math" "less-precise-fpmad" "no-infs-fp-math" "no-nans-fp-math" "no-signed-zeros-fp-math"
		"no-trapping-math" "unsafe-fp-math" "reciprocal-estimates" "correctly-rounded-divide-sqrt-fp-math"`,
		"each instruction's own fast-math flags decide"),
	skip(`"denormal-fp-math" "denormal-fp-math-f32" denormal_fpenv`,
		"the processor's mode decides at run time; constants are folded with their denormals kept"),
	skip(`hot optdebug optforfuzzing
		"function-inline-*" "call-inline-cost" "call-threshold-bonus" "inline-*" "nooutline" nooutline
		"profile-sample-accurate" "use-sample-profile" "sample-profile-suffix-elision-policy" "tls-load-hoist"
		"no-realign-stack"`, onlyTuning),
	skip(`convergent noduplicate nodivergencesource "uniform-work-group-size"`,
		"they keep the threads of a GPU in step; a call may be copied, but runs exactly when it did"),
	skip(`jumptable noprofile skipprofile nosanitize_bounds nosanitize_coverage disable_sanitizer_instrumentation
		sanitize_alloc_token coro_only_destroy_when_complete coro_elide_safe "cfi-canonical-jump-table"
		"sanitize_thread_no_checking_at_run_time" "xray-log-args" "xray-skip-entry" "xray-skip-exit"
		"xray-ignore-loops" "gc-leaf-function" "statepoint-id" "statepoint-num-patch-bytes"
		"patchable-function-entry-section" "mnop-mcount" "mrecord-mcount"`, otherPass),
	skip(`vscale_range hybrid_patchable "no-stack-arg-probe" "guard_nocf" "wasm-*"`, otherTarget),
	skip(`"no-inline-line-tables"`, "inlined code always has its own lines"),
	warn(`"warn-stack-size"`, "the sizes of frames are not reported"),

	refuse(`fn_ret_thunk_extern`, "leave out -mfunction-return"),
	refuse(`speculative_load_hardening`, "leave out -mspeculative-load-hardening"),
	refuse(`"zero-call-used-regs"`, "leave out -fzero-call-used-regs"),
	refuse(`"patchable-function" "patchable-function-entry" "patchable-function-prefix"`,
		"leave out -fpatchable-function-entry and -fms-hotpatch"),
	refuse(`"split-stack"`, "leave out -fsplit-stack"),
	refuse(`safestack shadowcallstack sanitize_memtag`, "leave out that -fsanitize option"),
	refuse(`sanitize_address`, runSanitizer).except(instrumented("__asan_")),
	refuse(`sanitize_hwaddress`, runSanitizer).except(instrumented("__hwasan_")),
	refuse(`sanitize_memory`, runSanitizer).except(instrumented("__msan_")),
	refuse(`sanitize_thread`, runSanitizer).except(instrumented("__tsan_")),
	refuse(`sanitize_type`, runSanitizer).except(instrumented("__tysan_")),
	refuse(`sanitize_numerical_stability`, runSanitizer).except(instrumented("__nsan_")),
	refuse(`sanitize_realtime sanitize_realtime_blocking`, runSanitizer).except(instrumented("__rtsan_")),
	refuse(`"function-instrument" "xray-instruction-threshold"`, "leave out -fxray-instrument"),
	refuse(`"instrument-function-entry-inlined" "instrument-function-exit-inlined" "fentry-call"`,
		"leave out -mfentry and -finstrument-functions-after-inlining"),
	refuse(`"indirect-tls-seg-refs"`, "leave out -mno-tls-direct-seg-refs"),
	refuse(`"trap-func-name"`, "leave out -ftrap-function").evenAtCalls(),
	refuse(`alignstack`, "align the variables that need more than 32 bytes"),
	refuse(`"interrupt" "no_caller_saved_registers"`, useAssembly),
	refuse(`"no_callee_saved_registers"`, "call it through a .s file that saves them").evenAtCalls(),
}

var placementRequests = []request{
	honourBy(`align`, "up to 2^28", func(p *parser) {
		p.accept('=')
		p.attrs.align = p.parseAlign(maxObjectAlign)
	}),
	honourBy(`section`, "the named section", func(p *parser) { p.attrs.section = p.parseString() }),
	honourBy(`personality`, "the unwinder asks it about each call that has a `landingpad`", (*parser).parsePersonality),
	honourBy(`comdat`, "a section group", (*parser).parseComdat),
	honourBy(`code_model`, "`\"large\"` data may lie beyond 2 GiB; any other lies within",
		func(p *parser) { p.attrs.model = p.parseString() }),
	honour(`"implicit-section-name"`, "`#pragma clang section text`",
		func(p *parser, v string) { p.attrs.textSection = v }),
	honour(`"bss-section"`, "likewise for zeros, which take no room in the file", places(zeroData)),
	honour(`"data-section"`, "for other variables", places(writableData)),
	honour(`"rodata-section"`, "for constants", places(readOnlyData)),
	honour(`"relro-section"`, "for constants that hold addresses", places(relocatedData)),
	skip(`unnamed_addr local_unnamed_addr`, "they allow equal things to share an address"),
	skip(`no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit "thinlto-internalize"`, otherPass),
	refuse(`partition`, "leave out -fsymbol-partition").by((*parser).skip),
	refuse(`gc`, "there is no way round").by((*parser).skip),
	refuse(`prefix prologue`, "leave out -fsanitize=function, or "+useAssembly).
		by(func(p *parser) { p.parseTypedOperand() }),
}

var paramRequests = []request{
	honour(`zeroext`, "extended with zeros to 32 bits", func(p *parser, _ string) { p.param.Extend = graph.Zext }),
	honour(`signext`, "extended with its sign", func(p *parser, _ string) { p.param.Extend = graph.Sext }),
	honourBy(`byval`, "a copy on the stack", (*parser).parseByValue),
	honourBy(`align`, "the alignment of that copy", (*parser).parseParamAlign),
	honourBy(`sret`, "the result's address, which is also returned", (*parser).parseResultAddress),
	honourBy(`elementtype`, "the type of an operand of assembly", (*parser).parsePointee),
	honour(`noalias`, "used by alias analysis", func(p *parser, _ string) { p.param.NoAlias = true }),
	honour(`byref inreg noext`, "passed as it would be without, as LLVM does on x86-64", nil),
	skip(`noundef nonnull nocapture captures readonly readnone writeonly writable dereferenceable
		dereferenceable_or_null range initializes nofpclass nofree immarg returned dead_on_unwind dead_on_return
		allocalign allocptr`, onlyFacts),
	refuse(`nest inalloca preallocated swiftself swiftasync swifterror alignstack`, "pass it as C does"),
}

var featureRequests = []request{
	refuse(`+retpoline +retpoline-indirect-calls +retpoline-indirect-branches +retpoline-external-thunk`,
		"leave out -mretpoline"),
	refuse(`+lvi-cfi +lvi-load-hardening +seses`, "leave out -mlvi-cfi, -mlvi-hardening and -mseses"),
	refuse(`+harden-sls-ijmp +harden-sls-ret`, "leave out -mharden-sls"),
	honour(`+soft-float`, "no SSE or x87 register; float arithmetic is refused", nil),
	refuse(`+tagged-globals`, "leave out -fsanitize=hwaddress"),
	refuse(`+reserve-*`, "leave out -ffixed-REGISTER"),
	refuse(`+16bit-mode +32bit-mode -64bit-mode`, "compile for x86-64"),
}

var conventionRequests = []request{
	honour(`ccc x86_64_sysvcc fastcc`, "the System V convention", nil),
	honour(`preserve_mostcc`, "a definition keeps the general registers, but for `r11`", calledBy(preserveMost)),
	honour(`preserve_allcc`, "and the vector registers", calledBy(preserveAll)),
	honour(`win64cc`, "for words, floats and doubles; a definition cannot read variadic arguments",
		calledBy(windowsConvention)),
	honour(`coldcc`, "as `ccc`, with a warning if a definition is not internal, since LLVM's keeps more registers",
		calledBy(coldConvention)),
	refuse(`preserve_nonecc tailcc swiftcc swifttailcc ghccc anyregcc cxx_fast_tlscc cfguard_checkcc graalcc
		x86_regcallcc x86_vectorcallcc x86_stdcallcc x86_fastcallcc x86_thiscallcc x86_intrcc
		intel_ocl_bicc cc`, "use the C convention"),
}

var linkageRequests = []request{
	honour(`external`, "defined elsewhere", func(p *parser, _ string) { p.link.external = true }),
	honour(`private`, "local, and not in the symbol table", links(obj.Private, true)),
	honour(`internal`, "local", links(obj.Internal, true)),
	honour(`weak`, "weak, and never inlined", links(obj.Weak, false)),
	honour(`linkonce`, "likewise, and dropped if unused", links(obj.Weak, true)),
	honour(`weak_odr`, "weak", links(obj.WeakODR, false)),
	honour(`linkonce_odr`, "weak, and dropped if unused", links(obj.WeakODR, true)),
	honour(`common`, "merged by the linker", links(obj.Common, false)),
	honour(`extern_weak`, "null if nothing defines it",
		func(p *parser, _ string) { p.link.Linkage, p.link.external = obj.Weak, true }),
	honour(`available_externally`, "a declaration, whose body may be inlined; if it is `alwaysinline`, internal",
		func(p *parser, _ string) { p.link.elsewhere = true }),
	honour(`appending`, "for LLVM's own variables; any other is refused",
		func(p *parser, _ string) { p.link.appending = true }),
	honour(`hidden`, "ELF's visibility", func(p *parser, _ string) { p.link.Visibility = obj.Hidden }),
	honour(`protected`, "likewise", func(p *parser, _ string) { p.link.Visibility = obj.Protected }),
	honour(`dso_local`, "a definition is reached directly", func(p *parser, _ string) { p.link.DSOLocal = true }),
	honour(`default dso_preemptable`, "reached through the GOT or the PLT", nil),
	honour(`externally_initialized`, "its first value is not assumed",
		func(p *parser, _ string) { p.link.changes = true }),
	honour(`thread_local`, "general-dynamic, or local-dynamic if it is local; initial-exec under `\"PIE Level\"`",
		threadLocal(obj.GeneralDynamic)),
	honour(`thread_local(localdynamic)`, "that model, or a cheaper one as above", threadLocal(obj.LocalDynamic)),
	honour(`thread_local(initialexec)`, "that model", threadLocal(obj.InitialExec)),
	honour(`thread_local(localexec)`, "that model, which cannot go into a shared library", threadLocal(obj.LocalExec)),
	skip(`unnamed_addr local_unnamed_addr`, "they allow equal things to share an address"),
	skip(`dllimport dllexport`, otherTarget),
}

var comdatRequests = []request{
	honour(`any`, "the linker keeps one group of that name", func(p *parser, _ string) { p.link.merges = true }),
	honour(`nodeduplicate`, "no group, so every copy is kept", nil),
	refuse(`exactmatch largest samesize`, "ELF has only `any` and `nodeduplicate`"),
}

var flagRequests = []request{
	honour(`"PIC Level"`, "code is always position-independent", nil),
	honour(`"PIE Level"`, "thread-local variables are initial-exec",
		func(p *parser, v string) { p.unit.flags.executable = v != "0" }),
	honour(`"SemanticInterposition"`, "nothing is assumed of a definition that is not `dso_local`",
		func(p *parser, v string) { p.unit.flags.interposition = v != "0" }),
	honour(`"RtLibUseGOT"`, "the calls that pablo adds go through the GOT",
		func(p *parser, v string) { p.unit.flags.libraryUsesGOT = v != "0" }),
	honour(`"Code Model"=3`, "the medium model: large data may lie beyond 2 GiB",
		func(p *parser, _ string) { p.unit.flags.mediumModel = true }),
	honour(`"Large Data Threshold"`, "what is large; more than 65536 bytes by default",
		func(p *parser, v string) { p.unit.flags.largeAbove = p.sizeOf(v) }),
	honour(`"cf-protection-branch"`, "`endbr64` marks, and the note that says so",
		func(p *parser, v string) { p.unit.Module.TracksBranches = v != "0" }),
	honour(`"cf-protection-return"`, "the note for shadow stacks",
		func(p *parser, v string) { p.unit.Module.ShadowStack = v != "0" }),
	honour(`"Dwarf Version"=5`, "that version", writesDWARF(5)),
	honour(`"Dwarf Version"=4`, "that version, which is the default", writesDWARF(4)),
	honour(`"Code Model"=1 "override-stack-alignment"=0 "override-stack-alignment"=16 "stack-protector-guard"="tls"
		"stack-protector-guard-reg"="fs" "stack-protector-guard-offset"=40 "kcfi"=0 "Cross-DSO CFI"=0`,
		"the default", nil),
	skip(`"uwtable" "frame-pointer" "probe-stack" "stack-probe-size" "function_return_thunk_extern"
		"indirect_branch_cs_prefix" "kcfi-offset" "kcfi-arity" "kcfi-hash"`,
		"the attributes of each function say the same"),
	skip(`"direct-access-external-data" "SkipRaxSetup" "MaxTLSAlign" "StrictVTablePointers"
		"StrictVTablePointersRequirement" "Virtual Function Elim"`, onlyFacts),
	skip(`"wchar_size" "NumRegisterParameters" "min_enum_size" "openmp" "openmp-device" "target-abi"`,
		"notes for those who link IR"),
	skip(`"ProfileSummary" "CSProfileSummary" "CG Profile"`, onlyTuning),
	skip(`"ThinLTO" "EnableSplitLTOUnit" "UnifiedLTO" "LTOPostLink" "nosanitize_*" "MemProfProfileFilename"
		"CFI Canonical Jump Tables" "cfi-normalize-integers" "EnableValueProfiling" "alloc-token-*"`, otherPass),
	skip(`"Debug Info Version" "debug-info-assignment-tracking"`, "they say how the metadata is spelled"),
	warn(`"Dwarf Version"`, "DWARF 4 is written"),
	warn(`"DWARF64"`, "offsets in debug information have 32 bits"),
	warn(`"CodeView" "CodeViewGHash"`, "debug information is DWARF"),
	skip(`"cfguard" "ehcontguard" "ms-kernel" "SDK Version" "branch-target-enforcement" "sign-return-address*"`,
		otherTarget),
	refuse(`"Code Model"`, "use -mcmodel=small or -mcmodel=medium"),
	refuse(`"override-stack-alignment"`, "leave out -mstack-alignment; -mstackrealign is honoured"),
	refuse(`"stack-protector-guard" "stack-protector-guard-reg" "stack-protector-guard-offset"
		"stack-protector-guard-symbol"`, "the canary is at %fs:40, so leave out -mstack-protector-guard"),
	refuse(`"kcfi" "Cross-DSO CFI"`, "leave out -fsanitize=kcfi and -fsanitize=cfi"),
}

var specialRequests = []request{
	honour(`@llvm.global_ctors`, "constructors, with their priorities and comdat keys",
		func(p *parser, _ string) { p.parseInitializers(&p.unit.Module.Constructors) }),
	honour(`@llvm.global_dtors`, "likewise destructors",
		func(p *parser, _ string) { p.parseInitializers(&p.unit.Module.Destructors) }),
	honour(`@llvm.compiler.used`, "kept by pablo", func(p *parser, _ string) { p.parseUsed(false) }),
	honour(`@llvm.used`, "kept by the linker too", func(p *parser, _ string) { p.parseUsed(true) }),
	skip(`@llvm.global.annotations`, "notes for tools that read IR"),
	refuse(`@llvm.embedded.* @llvm.cmdline`, "leave out -fembed-bitcode and -ffat-lto-objects"),
}

var namedMetadataRequests = []request{
	honour(`!llvm.named.register.*`, "`rsp` and `rbp` can be read", nil),
	honour(`!llvm.dbg.cu`, "these units are described in DWARF", (*parser).noteDebugUnits),
	honour(`!llvm.module.flags`, "see the flags above", (*parser).noteModuleFlags),
	skip(`!llvm.debugify !llvm.mir.debugify`, otherPass),
	skip(`!llvm.ident !opencl.* !omp_offload.info`, "notes for tools that read IR"),
	skip(`!llvm.errno.tbaa`, onlyFacts),
	skip(`!llvm.asan.globals !llvm.tysan.globals !llvm.gcov !llvm.pseudo_probe_desc !llvm.stats !cfi.functions
		!aliases !symvers`, otherPass),
	warn(`!llvm.commandline`, "the command line is not recorded"),
	refuse(`!llvm.linker.options !llvm.dependent-libraries`, "give these to the linker yourself"),
	refuse(`!llvm.embedded.objects`, "leave out -fembed-offload-object and -ffat-lto-objects"),
}

var attachmentRequests = []request{
	honour(`!dbg`, "its place in the source, for debug information", nil),
	honour(`!tbaa`, "used by alias analysis", (*parser).readNode),
	honour(`!prof`, "the weights of a two-way branch guide the layout", (*parser).readNode),
	honour(`!nontemporal`, "an aligned store goes past the caches", func(p *parser, _ string) { p.node.nontemporal = true }),
	honour(`!coro.outside.frame`, "a coroutine keeps the object on the stack",
		func(p *parser, _ string) { p.node.outsideFrame = true }),
	honour(`!associated !implicit.ref`, "the linker always keeps what has it",
		func(p *parser, _ string) { p.attrs.retained = true }),
	skip(`!tbaa.struct !range !nonnull !noundef !align !dereferenceable !dereferenceable_or_null !nofree !captures
		!nofpclass !invariant.load !invariant.group !alias.scope !noalias !noalias.addrspace !fpmath !callees !callback
		!callee_type !llvm.access.group !llvm.mem.parallel_loop_access !mmra !make.implicit`, onlyFacts),
	skip(`!llvm.loop !irr_loop !unpredictable !section_prefix !memprof !callsite`, onlyTuning),
	skip(`!type !vcall_visibility !nosanitize !annotation !alloc_token !PGOFuncName !PGOName
		!guid !llvm.preserve.access.index !thinlto_src_module !thinlto_src_file !clang.*`, otherPass),
	skip(`!DIAssignID !heapallocsite !srcloc !inlined.from`, "notes for LLVM's own passes and messages"),
	refuse(`!kcfi_type`, "leave out -fsanitize=kcfi"),
	refuse(`!func_sanitize`, "add -fno-sanitize=function"),
	refuse(`!pcsections`, "leave out -fexperimental-sanitize-metadata"),
	refuse(`!exclude`, "add the section with objcopy"),
	refuse(`!absolute_symbol`, "declare it as a plain external variable"),
}

func sets(attrs graph.Attrs) func(*parser, string) {
	return func(p *parser, _ string) { p.attrs.Attrs |= attrs }
}

func protects(level module.Protector) func(*parser, string) {
	return func(p *parser, _ string) { p.attrs.hardening.Protector = max(p.attrs.hardening.Protector, level) }
}

func complains(fatal bool) func(*parser, string) {
	return func(p *parser, message string) { p.attrs.complaint = &module.Complaint{Message: message, Fatal: fatal} }
}

func places(kind dataKind) func(*parser, string) {
	return func(p *parser, section string) { p.attrs.sections[kind] = section }
}

func links(linkage obj.Linkage, discardable bool) func(*parser, string) {
	return func(p *parser, _ string) { p.link.Linkage, p.link.Discardable = linkage, discardable }
}

func threadLocal(model obj.TLSModel) func(*parser, string) {
	return func(p *parser, _ string) { p.link.ThreadLocal, p.link.Model = true, model }
}

// instrumented tells whether a sanitizer's pass has run. The attribute stays, but the pass declares
// the routine that starts its library.
func instrumented(prefix string) func(*Unit, *functionAttrs) bool {
	return func(u *Unit, _ *functionAttrs) bool {
		return u.globals[prefix+"init"] != nil || u.globals[prefix+"ensure_initialized"] != nil
	}
}
