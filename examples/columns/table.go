package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"pablo"
)

// table holds each column in an array of its own.
type table struct {
	columns []column
	rows    int
}

// column holds integers while it can, and then floats.
type column struct {
	name   string
	ints   []int64
	floats []float64
	err    error // why it holds neither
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
		t.columns[i].name = strings.Trim(name, "\uFEFF ")
	}
	for ; ; t.rows++ {
		record, err := records.Read()
		if err == io.EOF {
			return t, nil
		} else if err != nil {
			return nil, err
		}
		for i, field := range record {
			line, _ := records.FieldPos(i)
			t.columns[i].add(strings.TrimSpace(field), line)
		}
	}
}

func (c *column) add(field string, line int) {
	if c.err != nil {
		return
	}
	if n, err := strconv.ParseInt(field, 10, 64); err == nil && c.floats == nil {
		c.ints = append(c.ints, n)
		return
	}
	x, err := strconv.ParseFloat(field, 64)
	if err != nil {
		c.err = fmt.Errorf("line %d: %q in column %s is not a number", line, field, c.name)
	}
	for _, n := range c.ints {
		c.floats = append(c.floats, float64(n))
	}
	c.ints, c.floats = nil, append(c.floats, x)
}

func (t *table) find(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
}

// array is the type of a column's elements, and their address.
func (c *column) array() (pablo.Type, pablo.Scalar) {
	if c.floats != nil {
		return pablo.F64, pablo.Slice(c.floats)
	}
	return pablo.I64, pablo.Slice(c.ints)
}
