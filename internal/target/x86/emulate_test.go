package x86

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/bochs"
	"pablo/internal/testing/emulate"
	"pablo/internal/testing/testenv"
	"pablo/regalloc/mir"
)

// A trial runs one instruction on a buffer that holds its registers and its memory operand.
type trial struct {
	name, text string
	mnemonic   string
	before     []byte
	want       []byte // what the emulator leaves
}

// The trial's buffer has a cell for the memory operand, one for the flags, and one for each register.
const (
	cellSize   = 64
	flagsCell  = 1 * cellSize
	firstCell  = 2 * cellSize
	trialBytes = firstCell + 10*cellSize
)

func randomState(r *rand.Rand) []byte {
	var state []byte
	style := r.IntN(4)
	for len(state) < trialBytes {
		word := r.Uint64()
		switch style {
		case 1:
			word = pick(r, 0, 1, 1<<63, 1<<64-1, 1<<31, 1<<32-1, 0x8000800080008000, 0x7F807F80FF00FF01, word)
		case 2:
			word = pick(r, word&63, word&0x0000001F0000001F, word&0x000F000F000F000F, word)
		}
		state = binary.LittleEndian.AppendUint64(state, word)
	}
	return state
}

// trialCode wraps in, which must leave r11 and the callee-saved registers alone, in a function.
func trialCode(features cpu.Features, file *obj.File, in inst, test Cond) (code *obj.Code, text string) {
	e := Emitter{f: &mir.Func{}, options: Options{CPU: features, File: file, Bytes: true, Assembly: true}}
	touched := []reg{reg(RAX), reg(RDX), reg(RCX), reg(XMM0),
		in.regs[inReg], in.regs[inRM], in.regs[inV], in.regs[inOpcode], in.regs[inImm], in.mask}
	transfer := func(direction int) {
		for i, r := range touched {
			move := regMem(formOf(MOV, direction), 8, mir.Reg(r), based(R11, int64(firstCell+i*cellSize)))
			switch {
			case r == 0:
				continue
			case r.kind() == kindVec:
				move.form, move.size = formOf(MOVUPS, direction), uint8(features.VectorBits()/8)
			case r.kind() == kindMask:
				ends := [2]kinds{kindMask, kindMemory}
				move.form = findForm(KMOV, 8, ends[direction], ends[1-direction])
			}
			e.put(move)
		}
	}
	e.putMove(R11, RDI)
	transfer(formLoad)
	compare := regMem(formOf(CMP, formRegister), 8, RAX, based(R11, flagsCell))
	e.put(compare)
	start := len(e.text)
	e.putSelected(&in)
	text = string(bytes.TrimSpace(e.text[start:]))
	e.put(&inst{form: formOf(SETCC, 0), cond: test, memory: based(R11, flagsCell), inMemory: true})
	transfer(formStore)
	e.put(&inst{form: formOf(RET, 0)})
	e.directive(".cfi_endproc")
	code = &obj.Code{Align: functionAlign, Assembly: e.text}
	e.code.finish(code, nil, nil)
	return code, text
}

// isEmulated leaves out control, symbols, atomics, x87 and floating-point arithmetic.
func isEmulated(f *form) bool {
	among := func(first, last mir.Op) bool { return first <= f.op && f.op <= last }
	integer := among(MOV, TEST) || among(MOVZXB, CMOV) && f.op != CRC32
	vector := among(MOVSS, VZERO) || among(ANDPS, MOVMSKPD) && f.op != INSERTPS || among(PAND, KTEST)
	return !isPseudo(f) && !f.takesSymbol() && (integer || vector || emulatedExtensions.MatchString(f.name))
}

// emulatedExtensions are those that the selector uses for integers without an intrinsic.
var emulatedExtensions = regexp.MustCompile(
	`^(vp(and|andn|or|xor)d|vpopcnt.|vprorv.|vpsh[lr]dv.|vpermilp.|vshufi32x4|v(insert|extract|broadcast)i.*|packusdw)$`)

// makeTrials makes several trials of each emulated form at each size, and emulates them.
func makeTrials(t *testing.T, features cpu.Features, each int) (*obj.File, []trial) {
	r := rand.New(rand.NewPCG(2, uint64(features)))
	file := &obj.File{}
	var trials []trial
	for op := range defineExtensions() {
		for i := range formsOf(op) {
			f := &formsOf(op)[i]
			for n := range 7 * each {
				in, ok := randomInst(r, features, f, 1<<(n%7))
				masksScalar := (f.op == MOVSS || f.op == MOVSD) && in.mask != 0
				if !ok || !isEmulated(f) || f.sizes == 0 && n%7 != 0 || masksScalar {
					continue
				}
				for p, used := range in.regs {
					if used != 0 && used.kind() == kindGPR {
						in.regs[p] = reg(callerSaved[int(used)%(len(callerSaved)-1)])
					}
				}
				if f.at[inImm] >= 0 && r.IntN(2) == 0 {
					in.imm = int64(r.IntN(pick(r, 16, 64, 256)))
				}
				in.memory = based(R11, 0)
				if f.op == LEA {
					in.memory = memory{base: reg(RAX), index: reg(RDX), scale: 4, disp: -7}
				}
				code, text := trialCode(features, file, in, Cond(r.IntN(16)))
				name := fmt.Sprint("trial", len(trials))
				file.Add(obj.Symbol{Name: name, Kind: obj.Function, Defined: true, Code: code})
				trials = append(trials, trial{name: name, text: text, mnemonic: f.name, before: randomState(r)})
			}
		}
	}
	program, err := emulate.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	state := make([]byte, 1024)[:trialBytes] // a size that the allocator aligns
	for i := range trials {
		copy(state, trials[i].before)
		_, err := program.Call(trials[i].name, emulate.Slice(state))
		switch {
		case err == nil:
			trials[i].want = slices.Clone(state)
		case !errors.Is(err, emulate.ErrUndefined) && trials[i].mnemonic != "div%" && trials[i].mnemonic != "idiv%":
			t.Error(err)
		}
	}
	return file, slices.DeleteFunc(trials, func(t trial) bool { return t.want == nil })
}

// compareTrials reports the first mismatch of each mnemonic.
func compareTrials(t *testing.T, trials []trial, run func(i int) []byte) {
	reported := map[string]bool{}
	for i, trial := range trials {
		got := run(i)
		for cell := 0; cell < trialBytes && !reported[trial.mnemonic]; cell += cellSize {
			if end := cell + cellSize; !bytes.Equal(got[cell:end], trial.want[cell:end]) {
				reported[trial.mnemonic] = true
				t.Errorf("%s: cell %d is\n%x but the emulator has\n%x",
					trial.text, cell/cellSize, got[cell:end], trial.want[cell:end])
			}
		}
	}
	t.Log(len(trials), "trials")
}

func TestEmulatorAgreesWithTheProcessor(t *testing.T) {
	for _, features := range levels {
		t.Run(features.String(), func(t *testing.T) {
			file, trials := makeTrials(t, features, 5)
			testenv.NeedCPU(t, features)
			module, err := jit.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			defer module.Close()
			state := make([]byte, 1024)[:trialBytes]
			compareTrials(t, trials, func(i int) []byte {
				copy(state, trials[i].before)
				f, err := module.Func(trials[i].name)
				if err == nil {
					_, err = f.Call(jit.Slice(state))
				}
				if err != nil {
					t.Fatal(trials[i].text, err)
				}
				return state
			})
		})
	}
}

func TestEmulatorAgreesWithBochs(t *testing.T) {
	bochs.Need(t)
	file, trials := makeTrials(t, cpu.V4|cpu.VBMI, 30)
	// Bochs 2.7 complements the affine product, clears a word mask that is shifted by 15,
	// and loses the mask of a 64-byte broadcast from memory.
	faulty := regexp.MustCompile(`^vgf2p8affineqb|^kshift.w\t\$15,|^vpbroadcastb\t\(.*zmm\d+\{`)
	trials = slices.DeleteFunc(trials, func(t trial) bool { return faulty.MatchString(t.text) })
	calls := make([]bochs.Call, len(trials))
	for i, trial := range trials {
		cells := bochs.Arg{Before: trial.before, After: trial.want}
		calls[i] = bochs.Call{Function: trial.name, About: trial.text, Args: []bochs.Arg{cells}}
	}
	bochs.Check(t, calls, file)
}
