package minir_test

// The tests' own view of MinIR. It shares no code with the package, so that it can judge it.

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"pablo/internal/front/minir"
)

type document struct {
	Target    target     `yaml:"target"`
	Functions []function `yaml:"functions"`
}

type target struct {
	Classes map[string]class    `yaml:"classes"`
	Aliases map[string][]string `yaml:"aliases,omitempty"`
}

type class struct {
	Registers []string `yaml:"registers,omitempty,flow"`
	Classes   []string `yaml:"classes,omitempty,flow"`
}

type function struct {
	Label      string            `yaml:"label"`
	Allocated  bool              `yaml:"allocated,omitempty"`
	FixedSlots int               `yaml:"fixed_slots,omitempty"`
	Vars       map[string]string `yaml:"vars,flow"`
	Blocks     []block           `yaml:"bbs"`
}

type block struct {
	Label     string              `yaml:"label"`
	Frequency float64             `yaml:"frequency,omitempty"`
	Joins     map[string][]string `yaml:"joins,omitempty"`
	Ops       []op                `yaml:"ops"`
}

type op struct {
	Name         string   `yaml:"op"`
	Defs         []string `yaml:"defs,omitempty,flow"`
	Uses         []string `yaml:"uses,omitempty,flow"`
	ImplicitDefs []string `yaml:"implicit_defs,omitempty"`
	Tie          *int     `yaml:"tie,omitempty"`
	Commutes     bool     `yaml:"commutes,omitempty"`
	Remat        bool     `yaml:"remat,omitempty"`
	Target       string   `yaml:"target,omitempty"`
	Targets      []string `yaml:"targets,omitempty,flow"`
	Fallthru     string   `yaml:"fallthru,omitempty"`
}

func (o *op) successors() []string {
	return slices.DeleteFunc(slices.Concat([]string{o.Target}, o.Targets, []string{o.Fallthru}), func(s string) bool {
		return s == ""
	})
}

func (o *op) isMove() bool { return o.Name == "copy" || o.Name == "spill" || o.Name == "reload" }

// operand has no variable if it is a bare register, and no place either if it is a constant.
type operand struct {
	variable, place, from string
	dead                  bool
}

// parseOperand knows that variables start with v, and constants with a digit.
func parseOperand(text string) (o operand) {
	text, o.dead = strings.CutSuffix(text, "<dead>")
	text, o.from, _ = strings.Cut(strings.TrimSuffix(text, ">"), "<")
	if text[0] == 'v' {
		o.variable, o.place, _ = strings.Cut(text, ".")
	} else if text[0] > '9' {
		o.place = text
	}
	return o
}

// registers lists those that a class or a register stands for.
func (t *target) registers(name string) []string {
	c, ok := t.Classes[name]
	if !ok {
		return []string{name}
	}
	list := slices.Clone(c.Registers)
	for _, part := range c.Classes {
		list = append(list, t.registers(part)...)
	}
	return list
}

// leaves lists the indivisible registers that make up one.
func (t *target) leaves(register string) (list []string) {
	for _, part := range t.Aliases[register] {
		list = append(list, t.leaves(part)...)
	}
	if list == nil {
		return []string{register}
	}
	return list
}

func (t *target) overlap(a, b string) bool {
	others := t.leaves(b)
	return slices.ContainsFunc(t.leaves(a), func(leaf string) bool { return slices.Contains(others, leaf) })
}

func marshal(t testing.TB, d *document) []byte {
	t.Helper()
	text, err := yaml.Marshal(d)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func unmarshal(t testing.TB, text []byte) *document {
	t.Helper()
	d := new(document)
	if err := yaml.Unmarshal(text, d); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

// allocate does what pablo-opt regalloc does. original may be nil.
func allocate(text, original []byte, options minir.Options) ([]byte, error) {
	var before *minir.Document
	var registers *minir.Target
	if original != nil {
		var err error
		if before, err = minir.Read("original.min", original, nil); err != nil {
			return nil, err
		}
		registers = before.Target
	}
	doc, err := minir.Read("test.min", text, registers)
	if err != nil {
		return nil, err
	}
	doc.Original = before
	if err := doc.Allocate(options); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = doc.Write(&out)
	return out.Bytes(), err
}
