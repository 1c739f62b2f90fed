package bench

import (
	"slices"

	"pablo/internal/target/cpu"
)

// Setting is what a scan and its peers may use of the machine.
type Setting string

// The settings.
const (
	OneCore  Setting = "one-core"
	AllCores Setting = "all-cores"
	AVX2     Setting = "avx2" // and one core
)

// Settings lists them all.
var Settings = []Setting{OneCore, AllCores, AVX2}

// captions follow a suite's name in a report.
var captions = map[Setting]string{OneCore: ", one core", AVX2: ", one core, AVX2"}

// withoutAVX512 hides those instructions from Go programs, the C library and simdjson.
var withoutAVX512 = []string{
	"GODEBUG=cpu.avx512f=off",
	"GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD",
	"SIMDJSON_FORCE_IMPLEMENTATION=haswell",
}

// A stage is where the contenders of one scanning case meet.
type stage struct {
	*harness
	launch
	cpu        cpu.Features
	contenders []*contender
}

// isHeld reports whether the peers must leave the machine's AVX-512 alone, as we do.
func (s *stage) isHeld() bool { return cpu.Host().Has(cpu.V4) && !s.cpu.Has(cpu.V4) }

// inEachSetting races the contenders that fill enters, once for each setting that is asked for.
func (h *harness) inEachSetting(c Case, fill func(*stage) error) error {
	for _, c.Setting = range h.Settings {
		s := &stage{harness: h, launch: launch{oneCore: c.Setting != AllCores}, cpu: h.CPU}
		if c.Setting == AVX2 {
			if s.cpu = cpu.V3; !h.CPU.Has(cpu.V4) {
				h.note("scans with AVX2 are not shown apart, as no other uses AVX-512")
				continue
			}
		}
		if !h.isPicked(c) {
			continue
		}
		if s.isHeld() {
			s.environment = withoutAVX512
		}
		if err := fill(s); err != nil {
			return err
		}
		if len(s.contenders) == 0 {
			continue
		}
		if err := h.race(c, s.contenders); err != nil {
			return err
		}
	}
	return nil
}

// A reading checks what a process printed, and may correct its time.
type reading func(*usage) error

// enter adds a contender that runs a command. Ours must come before its rivals.
func (s *stage) enter(name, rival string, read reading, command ...string) *contender {
	return s.enterWith(s.launch, name, rival, read, command)
}

func (s *stage) enterWith(l launch, name, rival string, read reading, command []string) *contender {
	c := &contender{Entry: &Entry{Name: name}, rival: rival}
	c.run = func() error {
		u, err := s.timedWith(l, command...)
		if err == nil && read != nil {
			err = read(&u)
		}
		c.addRun(u)
		return err
	}
	s.contenders = append(s.contenders, c)
	return c
}

// enterOurs also shows what the other cores gain, where they may be used.
func (s *stage) enterOurs(read reading, command ...string) {
	s.enter(ours, "", read, command...)
	if alone := s.launch; !alone.oneCore {
		alone.oneCore = true
		s.enterWith(alone, ours+", one core", ours, read, command)
	}
}

// scan is the command that runs a program on a text.
func (s *stage) scan(program, text string, flags ...string) []string {
	return slices.Concat([]string{s.PabloOpt, "run", "--cpu", s.cpu.String(), "--text", text, program}, flags)
}
