package cc

import (
	"slices"
	"strings"
)

// verdict is what becomes of a flag.
type verdict uint8

const (
	honoured verdict = iota
	skipped          // the code is right without it
	refused
)

// rule is a row of the table. It is about flags of clang -cc1 that ask something of LLVM's passes or
// its back end, and leave no trace in the IR. All others are the front end's business.
type rule struct {
	// A name that ends in * stands for any ending, and one that ends in _ takes the next argument,
	// which follows the _ where it matters. The first row that matches counts.
	names   string
	verdict verdict
	note    string // what it does, why it may be skipped, or the way round
	apply   func(*translation)
	hidden  bool // from the front end, which would work for nothing
}

func honour(names, note string, apply func(*translation)) rule {
	return rule{names: names, verdict: honoured, note: note, apply: apply}
}

func skip(names, why string) rule { return rule{names: names, verdict: skipped, note: why} }

func refuse(names, way string) rule { return rule{names: names, verdict: refused, note: way} }

func level(n int) func(*translation) { return func(t *translation) { t.level = n } }

const (
	advice    = "advice on speed or size"
	needsPass = "it needs a pass of LLVM's; use clang for this build"
)

var rules = []rule{
	honour("-O0", "as `pablo-opt -O0`; the default", level(0)),
	honour("-O1 -Og", "as `pablo-opt -O1`", level(1)),
	honour("-O*", "as `pablo-opt -O2`; `-Os` and `-Oz` act through each function's attributes", level(2)),
	honour("-ffunction-sections", "a section for each function", func(t *translation) { t.own.Functions = true }),
	honour("-fdata-sections", "a section for each variable", func(t *translation) { t.own.Data = true }),
	honour("-vectorize-loops", "without it, as after `-fno-vectorize` or `-Oz`, no loop is vectorized",
		func(t *translation) { t.vectorizes = true }),
	honour("-vectorize-slp", "without it, as after `-fno-slp-vectorize`, straight code is not packed into vectors",
		func(t *translation) { t.packs = true }),
	honour("-fno-unroll-loops", "no loop is replaced by copies of its body",
		func(t *translation) { t.disable = append(t.disable, "unroll") }),
	honour("-w", "no warnings", func(t *translation) { t.quiet = true }),
	honour("-mrelocation-model_", "code is position-independent, which suits every model", nil),
	honour("-mnoexecstack", "the stack is never executable", nil),
	honour("-no-integrated-as", "the system's assembler gets our assembly", nil),
	honour("-exception-model=dwarf -mllvm_-x86-asm-syntax=att --output-asm-variant=0", "the default", nil),
	honour("-mllvm_-x86-asm-syntax=intel --output-asm-variant=1",
		"for inline assembly; refused with `-S`, since pablo writes AT&T syntax",
		func(t *translation) { t.intelSyntax = true }),
	honour("-debug-info-kind=* -debug-info-macro -gembed-source -fdebug-prefix-map=* -dwarf-version=4 -dwarf-version=5",
		"the front end puts them in the IR, and pablo writes DWARF", nil),
	honour("-compress-debug-sections=zlib --compress-debug-sections=zlib", "debug sections are compressed",
		func(t *translation) { t.compresses = true }),
	honour("-mllvm_-generate-arange-section", "`.debug_aranges` is always written", nil),

	{
		names: "-split-dwarf-file_ -split-dwarf-output_", verdict: skipped, hidden: true,
		note:  "all debug information stays in the object, and a warning says that no `.dwo` file is written",
		apply: func(t *translation) { t.splitsDWARF = true },
	},
	skip("-compress-debug-sections* --compress-debug-sections* -fdebug-ranges-base-address "+
		"-mllvm_-generate-type-units -mllvm_-dwarf-* -mllvm_-minimize-addr-in-v5=*",
		"they only make debug information smaller"),
	skip("-gpubnames -ggnu-pubnames", "a debugger makes its own index of names"),
	skip("-fforce-dwarf-frame", "debuggers read `.eh_frame`, which covers every function"),
	skip("-gkey-instructions -gstrict-dwarf -debugger-tuning=*",
		"debug information has one style, which is tested with gdb"),
	skip("-flto-unit -fsplit-lto-unit -funified-lto -ffat-lto-objects",
		"`-flto` is cancelled: each file becomes machine code by itself"),
	skip("-funroll-loops -floop-interchange -fexperimental-loop-fusion -falign-loops=* -fveclib=* "+
		"-fmerge-functions -fsplit-machine-functions -fpartition-static-data-sections -fdevirtualize-speculatively "+
		"-mglobal-merge -mrelax-all -mllvm_-inline* -mllvm_-unroll-* -mllvm_-vectorize* -mllvm_-force-vector-* "+
		"-mllvm_-slp-* -mllvm_-align-* -mllvm_-x86-align-* -mllvm_-x86-branches-within-32B-boundaries "+
		"-mllvm_-x86-pad-* -mllvm_-x86-cmov-* -mllvm_-polly* -mllvm_-hot-cold-split*", advice),
	skip("-fprofile-instrument-use* -fprofile-sample-use=* -fmemory-profile-use=*",
		advice+"; only the branch weights that the front end writes count"),
	skip("-ffp-contract=*", "the front end has marked what may be fused"),
	skip("-mthread-model_", "it allows atomics to be plain operations"),
	skip("-faddrsig", "without the table, a linker folds no identical sections"),
	skip("-enable-tlsdesc", "the traditional sequences work wherever descriptors do"),
	skip("-fno-unique-section-names --crel", "they only make an object smaller"),
	skip("-fbinutils-version=* -fverbose-asm -fno-verbose-asm -fno-preserve-as-comments -msave-temp-labels "+
		"-massembler-fatal-warnings -massembler-no-warn -mincremental-linker-compatible",
		"they change no code or data"),
	skip("-Qn", "`.comment` always names pablo"),
	skip("-Rpass* -opt-record-file_ -ftime-report* -ftime-trace* -fdebug-pass-manager -mllvm_-crash-diagnostics-dir=*",
		"reports on LLVM's passes, of which none runs"),
	skip("-mllvm_-treat-scalable-fixed-error-as-warning", "for other processors"),

	refuse("-fsanitize=address -fsanitize=kernel-address -fsanitize=hwaddress -fsanitize=kernel-hwaddress "+
		"-fsanitize=memory -fsanitize=kernel-memory -fsanitize=thread -fsanitize=dataflow -fsanitize=local-bounds "+
		"-fsanitize=realtime -fsanitize=type -fsanitize=numerical -fsanitize=alloc-token -fsanitize-coverage-* "+
		"-fprofile-instrument=clang -fprofile-instrument=llvm -fprofile-instrument=csllvm "+
		"-fprofile-instrument=sample-coldcov -fprofile-arcs -ftest-coverage -coverage-notes-file* "+
		"-coverage-data-file* -fmemory-profile -fmemory-profile=* -fpseudo-probe-for-profiling -fpass-plugin=* "+
		"-fjmc", needsPass),
	refuse("-flto -flto=* -fthinlto-index=*", "give `-flto` to the driver, without `-Xclang`"),
	refuse("-fbasic-block-sections=* -fbasic-block-address-map -fstack-size-section -stack-usage-file_ --gsframe "+
		"-fexperimental-call-graph-section", "pablo does not write this; leave it out"),
	refuse("-dwarf-ext-refs", "types cannot be left in modules; leave out `-gmodules`"),
	refuse("-femulated-tls -fno-use-init-array -exception-model=* -exception-model_ -mrelax-relocations=no",
		"pablo follows today's System V ABI; leave it out"),
	refuse("-fno-zero-initialized-in-bss -fseparate-named-sections", "name the sections in the source"),
	refuse("-msse2avx -mllvm_-x86-sse2avx", "use `-mavx`"),
	refuse("-mllvm_", "LLVM's options mean nothing to pablo; leave it out"),
}

// opaque lists the front end's flags whose next argument may look like a flag.
var opaque = []string{
	"-o", "-MT", "-MQ", "-D", "-U", "-I", "-main-file-name", "-dependency-file", "-dumpdir", "-target-feature",
	"-dwarf-debug-flags", "-record-command-line", "-include",
}

// match reports whether the row is about args[0], and how many arguments that takes.
func (f *rule) match(args []string) (length int) {
	matches := func(pattern, arg string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return arg == pattern || open && strings.HasPrefix(arg, prefix)
	}
	for name := range strings.SplitSeq(f.names, " ") {
		name, value, takesNext := strings.Cut(name, "_")
		switch {
		case !matches(name, args[0]):
		case !takesNext:
			return 1
		case len(args) > 1 && (value == "" || matches(value, "-"+strings.TrimLeft(args[1], "-"))):
			return 2
		}
	}
	return 0
}

// findRule gives the row for the first of args, or nil, and the number of arguments that belong to it.
func findRule(args []string) (*rule, int) {
	if slices.Contains(opaque, args[0]) {
		return nil, min(2, len(args))
	}
	for i := range rules {
		if length := rules[i].match(args); length > 0 {
			return &rules[i], length
		}
	}
	return nil, 1
}
