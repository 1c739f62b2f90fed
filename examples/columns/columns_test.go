//go:build linux && amd64

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func answer(t *testing.T, csv, sum, where string) string {
	table, err := readTable(strings.NewReader(csv))
	if err != nil {
		return err.Error()
	}
	total, err := table.query(t.Context(), sum, where)
	if err != nil {
		return err.Error()
	}
	return total.String()
}

func TestQueries(t *testing.T) {
	const sales = "\uFEFFprice,item,quantity\r\n2,tea,10\r\n0.5,\"bun, iced\",4\r\n30,pot,-1\r\n"
	for _, c := range []struct{ sum, where, want string }{
		{"1", "true", "3"},
		{"quantity", "false", "0"},
		{"price * quantity", "quantity > 0", "22"},
		{"-quantity", "!(price == 2 || price < 1)", "1"},
		{"quantity / 4", "price <= 2 && quantity != 4", "2.5"},
		{"quantity * 0x7fffffffffffffff", "true", "an integer overflows 64 bits"},
		{"item", "true", `line 2: "tea" in column item is not a number`},
		{"cost", "true", "no column is named cost"},
		{"price > 1", "true", "price > 1 is not a number"},
		{"1", "price % 2", "price % 2 is not a condition"},
		{"1 +", "true", `"1 +": 1:4: expected operand, found 'EOF'`},
	} {
		if got := answer(t, sales, c.sum, c.where); got != c.want {
			t.Errorf("sum of %s where %s: got %s, want %s", c.sum, c.where, got, c.want)
		}
	}
}

func TestTablesWithoutRows(t *testing.T) {
	for csv, want := range map[string]string{
		"a\n":      "0",
		"":         "reading the names of the columns: EOF",
		"a,b\n1\n": "record on line 2: wrong number of fields",
	} {
		if got := answer(t, csv, "a", "true"); got != want {
			t.Errorf("%q: got %s, want %s", csv, got, want)
		}
	}
}

// Eight columns are more than the registers that pass arguments.
func TestAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	csv, want := []byte("a,b,c,d,e,f,g,h\n"), 0.0
	for range 10_000 {
		a, g, h := r.Int64N(100), r.Int64N(2000)-1000, r.NormFloat64()
		csv = fmt.Appendf(csv, "%d,0,0,0,0,0,%d,%v\n", a, g, h)
		if a < 24 && h >= -0.5 || g == 7 {
			want += float64(float64(a*g) * h)
		}
	}
	if got := answer(t, string(csv), "a * g * h", "a < 24 && h >= -0.5 || g == 7"); got != fmt.Sprint(want) {
		t.Errorf("got %s, want %v", got, want)
	}
}
