package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// table holds each column in an array of its own.
type table struct {
	columns []column
	rows    int
}

// column holds integers if it can, or else floats, or else strings.
type column struct {
	name    string
	kind    kind
	ints    []int64
	floats  []float64
	strings []string
	whyText error
}

func readTable(r io.Reader) (*table, error) {
	records := csv.NewReader(r)
	records.ReuseRecord = true
	names, err := records.Read()
	if err != nil {
		return nil, fmt.Errorf("reading the names of the columns: %w", err)
	}
	t := &table{columns: make([]column, len(names))}
	for i, name := range names {
		t.columns[i] = column{name: strings.Trim(name, "\uFEFF "), kind: integer}
	}
	for ; ; t.rows++ {
		record, err := records.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		for i, field := range record {
			line, _ := records.FieldPos(i)
			t.columns[i].add(strings.TrimSpace(field), line)
		}
	}
	for i := range t.columns {
		t.columns[i].pack()
	}
	return t, nil
}

// add keeps a field in each form that all before it have had.
func (c *column) add(field string, line int) {
	c.strings = append(c.strings, field)
	if c.kind == integer {
		if n, err := strconv.ParseInt(field, 10, 64); err == nil {
			c.ints = append(c.ints, n)
			return
		}
		for _, n := range c.ints {
			c.floats = append(c.floats, float64(n))
		}
		c.kind, c.ints = float, nil
	}
	if c.kind == float {
		x, err := strconv.ParseFloat(field, 64)
		if c.floats = append(c.floats, x); err != nil {
			c.kind, c.floats = text, nil
			c.whyText = fmt.Errorf("line %d: %q in column %s is not a number", line, field, c.name)
		}
	}
}

// pack lays a column's strings end to end, or drops them if they are numbers.
func (c *column) pack() {
	if c.kind != text {
		c.strings = nil
	}
	all := strings.Join(c.strings, "")
	for i, s := range c.strings {
		c.strings[i], all = all[:len(s)], all[len(s):]
	}
}

func (t *table) find(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
}
