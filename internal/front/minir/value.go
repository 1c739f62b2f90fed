package minir

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is the shape of a Value.
type Kind uint8

const (
	// Plain is a scalar without quotes, to which YAML may give a type.
	Plain Kind = iota
	// Quoted is a scalar that is surely text.
	Quoted
	List
	Map
)

// Value is a piece of YAML, with its aliases and merges carried out.
type Value struct {
	Text  string  // of a scalar; any bytes
	Tag   string  // if the file gives one
	Items []Value // of a list, or a map's keys and values by turns
	Pos   Pos
	Kind  Kind
}

// Text is a string, which is quoted only if it must be.
func Text(text string) Value {
	if isWord(text) {
		return Value{Text: text}
	}
	return Value{Kind: Quoted, Text: text}
}

// Int is a number.
func Int(n int64) Value { return Value{Text: strconv.FormatInt(n, 10)} }

// ListOf is a list.
func ListOf(items ...Value) Value { return Value{Kind: List, Items: items} }

func (v *Value) isScalar() bool { return v.Kind <= Quoted }

// isEmpty reports whether v is missing or null. Either stands for an empty list or map.
func (v *Value) isEmpty() bool {
	return v == nil || v.Kind == Plain && (v.Text == "" || v.Text == "~" || strings.EqualFold(v.Text, "null"))
}

// Fields are the keys and values of a map, by turns.
type Fields []Value

// Map makes a value of them.
func (f Fields) Map() Value { return Value{Kind: Map, Items: f} }

// All gives the keys and values in order.
func (f Fields) All() iter.Seq2[*Value, *Value] {
	return func(yield func(key, value *Value) bool) {
		for i := 0; i < len(f) && yield(&f[i], &f[i+1]); i += 2 {
		}
	}
}

// Get is the value of a key, or nil.
func (f Fields) Get(key string) *Value {
	for i := 0; i < len(f); i += 2 {
		if f[i].Text == key {
			return &f[i+1]
		}
	}
	return nil
}

// Add appends a key.
func (f *Fields) Add(key string, value Value) { *f = append(*f, Text(key), value) }

// AddFlag appends a key if it is true.
func (f *Fields) AddFlag(key string, set bool) {
	if set {
		f.Add(key, Value{Text: "true"})
	}
}

// AddInt appends a key unless it is zero.
func (f *Fields) AddInt(key string, n int64) {
	if n != 0 {
		f.Add(key, Int(n))
	}
}

// AddText appends a key unless it is empty.
func (f *Fields) AddText(key, text string) {
	if text != "" {
		f.Add(key, Text(text))
	}
}

// AddList appends a key unless it has no items.
func (f *Fields) AddList(key string, items []Value) {
	if len(items) > 0 {
		f.Add(key, ListOf(items...))
	}
}

// without is a copy that lacks the given keys.
func (f Fields) without(keys ...string) (rest Fields) {
	for key, value := range f.All() {
		if !slices.Contains(keys, key.Text) {
			rest = append(rest, *key, *value)
		}
	}
	return rest
}

// Decoder takes values apart. It keeps the first fault, and gives zero for whatever is missing
// or wrong. In its methods, what names the value for the message.
type Decoder struct {
	File string
	Err  error
}

// Failf notes a fault.
func (d *Decoder) Failf(at Pos, format string, args ...any) {
	if d.Err == nil {
		d.Err = errorAt(d.File, at, fmt.Sprintf(format, args...))
	}
}

// Need is the value of a key that the map owner must have. It is never nil.
func (d *Decoder) Need(owner *Value, key, what string) *Value {
	if v := d.Fields(owner, what).Get(key); v != nil {
		return v
	}
	d.Failf(owner.Pos, "%s lacks the key %q", what, key)
	return &Value{Pos: owner.Pos}
}

// Fields reads a map.
func (d *Decoder) Fields(v *Value, what string) Fields { return d.items(v, Map, what, "a map") }

// List reads a list.
func (d *Decoder) List(v *Value, what string) []Value { return d.items(v, List, what, "a list") }

func (d *Decoder) items(v *Value, kind Kind, what, shape string) []Value {
	if v.isEmpty() {
		return nil
	}
	if v.Kind != kind {
		d.Failf(v.Pos, "%s must be %s", what, shape)
		return nil
	}
	return v.Items
}

// Text reads any scalar.
func (d *Decoder) Text(v *Value, what string) string {
	if v == nil {
		return ""
	}
	if !v.isScalar() {
		d.Failf(v.Pos, "%s must be text, not a list or a map", what)
	}
	return v.Text
}

// Name reads a scalar that is not empty.
func (d *Decoder) Name(v *Value, what string) string {
	if d.Text(v, what) == "" {
		d.Failf(v.Pos, "%s is empty", what)
	}
	return v.Text
}

// Int reads a whole number within bounds.
func (d *Decoder) Int(v *Value, what string, low, high int64) int64 {
	if v == nil {
		return 0
	}
	n, err := strconv.ParseInt(v.Text, 0, 64)
	if err != nil || n < low || n > high {
		d.Failf(v.Pos, "%s must be a whole number from %d to %d", what, low, high)
		return 0
	}
	return n
}

// Flag reads true or false.
func (d *Decoder) Flag(v *Value, what string) bool {
	return v != nil && d.Choice(&Value{Text: strings.ToLower(v.Text), Pos: v.Pos}, what, []string{"false", "true"}) == 1
}

// Choice reads one of some words, and gives its index.
func (d *Decoder) Choice(v *Value, what string, words []string) int {
	if v == nil {
		return 0
	}
	i := slices.Index(words, v.Text)
	if i < 0 {
		d.Failf(v.Pos, "%s must be one of %s", what, strings.Join(words, ", "))
	}
	return max(i, 0)
}
