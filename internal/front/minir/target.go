package minir

import (
	"slices"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Limits on a target.
const (
	maxClasses   = 255
	maxRegisters = 2048
)

// Target is a set of registers, with their classes and aliases.
type Target struct {
	Registers mir.RegisterFile
	Value     Value // as it is written

	registers map[string]mir.Reg
	classes   map[string]mir.Class
	unions    []bool // by class
	members   []map[mir.Reg]bool
}

// Register finds a register by name, or gives zero.
func (t *Target) Register(name string) mir.Reg { return t.registers[name] }

// Class finds a class by name, or gives zero.
func (t *Target) Class(name string) mir.Class { return t.classes[name] }

// ReadTarget reads a file that has the key target, or is itself what that key would hold.
func ReadTarget(file string, source []byte) (*Target, error) {
	root, err := parseYAML(file, source)
	if err != nil {
		return nil, err
	}
	d := Decoder{File: file}
	if inner := d.top(root).Get("target"); inner != nil {
		root = inner
	}
	return d.Target(root), d.Err
}

// Target reads the value of the key target.
func (d *Decoder) Target(v *Value) *Target {
	t := &Target{Value: *v, registers: map[string]mir.Reg{}, classes: map[string]mir.Class{}}
	t.Registers = mir.RegisterFile{Registers: make([]mir.Register, 1), Classes: make([]mir.RegisterClass, 1)}
	unions := d.classes(t, d.Fields(d.Need(v, "classes", "the target"), "classes"))
	if d.Err != nil {
		return nil
	}
	d.joinClasses(t, unions)
	d.aliases(t, d.Fields(Fields(v.Items).Get("aliases"), "aliases"))
	leaves := 0
	for _, r := range t.Registers.Registers[1:] {
		if len(r.Parts) == 0 {
			leaves++
		}
	}
	if leaves > regalloc.MaxUnits {
		d.Failf(v.Pos, "the target has %d registers that contain no other, and the limit is %d",
			leaves, regalloc.MaxUnits)
	}
	return t
}

// classes declares the classes and their registers, and returns each one's list of other classes.
func (d *Decoder) classes(t *Target, classes Fields) [][]Value {
	unions, file := make([][]Value, 1), &t.Registers
	t.unions, t.members = make([]bool, 1), make([]map[mir.Reg]bool, 1)
	for key, value := range classes.All() {
		if len(file.Classes) > maxClasses {
			d.Failf(key.Pos, "a target may have at most %d classes", maxClasses)
			return nil
		}
		class, fields := mir.Class(len(file.Classes)), d.Fields(value, "a class")
		if fields.Get("registers") == nil && fields.Get("classes") == nil {
			d.Failf(key.Pos, "class %s needs the key registers or classes", key.Text)
		}
		t.classes[d.Name(key, "the name of a class")] = class
		file.Classes = append(file.Classes, mir.RegisterClass{Name: key.Text})
		unions = append(unions, d.List(fields.Get("classes"), "a union of classes"))
		t.unions, t.members = append(t.unions, len(unions[class]) > 0), append(t.members, map[mir.Reg]bool{})
		for _, item := range d.List(fields.Get("registers"), "registers") {
			name := d.Name(&item, "the name of a register")
			if t.registers[name] == 0 {
				if len(file.Registers) > maxRegisters {
					d.Failf(item.Pos, "a target may have at most %d registers", maxRegisters)
					return nil
				}
				t.registers[name] = mir.Reg(len(file.Registers))
				file.Registers = append(file.Registers, mir.Register{Name: name})
			}
			t.include(class, t.registers[name])
		}
	}
	return unions
}

func (t *Target) include(class mir.Class, r mir.Reg) {
	if !t.members[class][r] {
		t.members[class][r] = true
		t.Registers.Classes[class].Registers = append(t.Registers.Classes[class].Registers, r)
	}
}

// walk visits the things that lists name before the thing that lists them, and refuses a cycle.
// The limits on a target bound its depth.
type walk struct {
	open, done map[int]bool
	lists      [][]Value
	find       func(*Value) int // zero if there is no such thing
	add        func(whole, part int)
	cycle      func(*Value)
}

func (w *walk) all() {
	w.open, w.done = map[int]bool{}, map[int]bool{}
	for whole := range w.lists {
		w.visit(whole)
	}
}

func (w *walk) visit(whole int) {
	if w.done[whole] {
		return
	}
	w.open[whole] = true
	added := map[int]bool{0: true}
	for i := range w.lists[whole] {
		item := &w.lists[whole][i]
		if part := w.find(item); w.open[part] {
			w.cycle(item)
		} else if !added[part] {
			added[part] = true
			w.visit(part)
			w.add(whole, part)
		}
	}
	w.open[whole], w.done[whole] = false, true
}

func (d *Decoder) joinClasses(t *Target, unions [][]Value) {
	w := walk{
		lists: unions,
		find: func(v *Value) int {
			class := t.classes[d.Name(v, "the name of a class")]
			if class == 0 {
				d.Failf(v.Pos, "unknown class %s", v.Text)
			}
			return int(class)
		},
		add: func(whole, part int) {
			for _, r := range t.Registers.Classes[part].Registers {
				t.include(mir.Class(whole), r)
			}
		},
		cycle: func(v *Value) { d.Failf(v.Pos, "a cycle of unions: class %s includes itself", v.Text) },
	}
	w.all()
}

func (d *Decoder) aliases(t *Target, aliases Fields) {
	registers := t.Registers.Registers
	w := walk{
		lists: make([][]Value, len(registers)),
		find: func(v *Value) int {
			r := t.registers[d.Name(v, "the name of a register")]
			if r == 0 {
				d.Failf(v.Pos, "unknown register %s: no class lists it", v.Text)
			}
			return int(r)
		},
		add:   func(whole, part int) { registers[whole].Parts = append(registers[whole].Parts, mir.Reg(part)) },
		cycle: func(v *Value) { d.Failf(v.Pos, "a cycle of aliases: register %s contains itself", v.Text) },
	}
	for key, value := range aliases.All() {
		w.lists[w.find(key)] = d.List(value, "the parts of a register")
	}
	w.all()
}

// classFor is the class of a variable of which only registers are known: one that has the first
// of them and as many of the others as can be, a list before a union, and a long one before a short.
func (t *Target) classFor(registers []mir.Reg) (best mir.Class) {
	var bestRank []int
	for class, members := range t.members {
		if !members[registers[0]] {
			continue
		}
		rank := []int{1, 0, len(members)}
		if t.unions[class] {
			rank[0] = 0
		}
		for _, r := range registers {
			if members[r] {
				rank[1]++
			}
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = mir.Class(class), rank
		}
	}
	return best
}
