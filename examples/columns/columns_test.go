package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo"
)

func ask(t *testing.T, csv string, q question) string {
	var out strings.Builder
	if err := answer(t.Context(), &out, strings.NewReader(csv), q); err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", " ")
}

func TestQueries(t *testing.T) {
	const sales = "\uFEFFprice,item,quantity\r\n2,tea,10\r\n0.5,\"bun, iced\",4\r\n30,pot,-1\r\n2,tea,0\r\n"
	for _, c := range []struct{ sum, where, by, want string }{
		{"1", "true", "", "4"},
		{"quantity", "false", "", "0"},
		{"price * quantity", "quantity > 0", "", "22"},
		{"-quantity", "!(price == 2 || price < 1)", "", "1"},
		{"quantity / 4", "price <= 2 && quantity != 4", "", "2.5"},
		{"quantity", `item == "tea" || item < "c"`, "", "14"},
		{"price", "true", "item", `"bun, iced",0.5 pot,30 tea,4`},
		{"1", "true", "quantity % 2", "-1,1 0,3"},
		{"1", "true", "price * 0 * quantity", "0,4"},
		{"1", "true", "sqrt(quantity - 10)", "NaN,3 0,1"},
		{"1", "true", "price > 1", "false,1 true,3"},
		{"1", "false", "item", ""},
		{"tax(price * 10)", "words(item) == 1", "letters(item)", "3,64"},
		{"20 % quantity", "quantity != 0 && 12 % quantity > 0", "", "0"},
		{"20 % quantity", "true", "", divisionByZero},
		{"quantity * 0x7fffffffffffffff", "true", "", overflow},
		{"0x2000000000000000", "true", "", overflow},
		{"0x4000000000000000", "true", "item", overflow},
		{"-0x2000000000000000", "true", "", "-9223372036854775808"},
		{"abs(quantity - 0x7fffffffffffffff)", "quantity < 0", "", overflow},
		{"item", "true", "", `line 2: "tea" in column item is not a number`},
		{"cost", "true", "", "no column is named cost"},
		{"price > 1", "true", "", "price > 1 is not a number"},
		{"1", "quantity % 2", "", "quantity % 2 is not a condition"},
		{"price % 2", "true", "", "price is not an integer"},
		{"len(price)", "true", "", "price is not a string"},
		{"min(1)", "true", "", "no function named min takes that number of arguments"},
		{"1 << 2", "true", "", "1 << 2 has no meaning in a query"},
		{"1 +", "true", "", `"1 +": 1:4: expected operand, found 'EOF'`},
	} {
		if got := ask(t, sales, question{c.sum, c.where, c.by}); got != c.want {
			t.Errorf("sum of %s where %s by %s: got %s, want %s", c.sum, c.where, c.by, got, c.want)
		}
	}
}

func TestTablesWithoutRows(t *testing.T) {
	for csv, want := range map[string]string{
		"a,b\n":    "0",
		"":         "reading the names of the columns: EOF",
		"a,b\n1\n": "record on line 2: wrong number of fields",
	} {
		if got := ask(t, csv, question{sum: "a", where: `b == "tea"`}); got != want {
			t.Errorf("%q: got %s, want %s", csv, got, want)
		}
	}
}

var (
	regions = []string{"north", "south", "east", "west", "centre", "overseas", "far north", "islands"}
	items   = []string{"tea", "green tea", "bun", "iced bun", "pot", "café crème", "", "a very large pot of tea"}
)

// sales is a table whose cells are independent and uniformly random.
func sales(t testing.TB, rows int) *table {
	r, csv := rand.New(rand.NewPCG(1, 1)), []byte("customer,quantity,price,discount,region,item\n")
	for range rows {
		csv = fmt.Appendf(csv, "%d,%d,%.2f,%.2f,%s,%s\n", r.IntN(rows/16), 1+r.IntN(50), 200*r.Float64(),
			r.Float64()/10, regions[r.IntN(len(regions))], items[r.IntN(len(items))])
	}
	table, err := readTable(strings.NewReader(string(csv)))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func mustParse(t testing.TB, table *table, asked question) *query {
	q, err := table.parse(asked)
	if err != nil {
		t.Fatalf("%v: %v", asked, err)
	}
	return q
}

func mustCompile(t testing.TB, q *query, options *pablo.Options) *program {
	p, err := q.compile(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.code.Close() })
	return p
}

// prepare is as [tree.prepare], for compiled code.
func prepare(t testing.TB, q *query, options *pablo.Options) func() func() result {
	p := mustCompile(t, q, options)
	return func() func() result {
		found, err := p.run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return func() result {
			spelled := result{}
			for _, record := range q.records(found) {
				record = append([]string{""}, record...)[len(record)-1:]
				if spelled[record[0]], err = strconv.ParseFloat(record[1], 64); err != nil {
					t.Fatal(err)
				}
			}
			return spelled
		}
	}
}

// agrees allows for sums in another order.
func (r result) agrees(other result) bool {
	return maps.EqualFunc(r, other, func(x, y float64) bool { return math.Abs(x-y) <= 1e-6+1e-9*math.Abs(x) })
}

// grammar derives expressions that cannot fail. The first two forms of each symbol lead to an end.
var grammar = map[rune][]string{
	'I': {"quantity", "7", "customer", "-3", "(I + I)", "(I - I)", "(I * 3)", "(I % 7)", "(I % quantity)", "abs(I)",
		"min(I, I)", "max(I, I)", "len(S)", "words(S)", "letters(S)"},
	'F': {"price", "discount", "2.5", "(F + I)", "(F * F)", "(F - F)", "(I / 8)", "floor(F)", "ceil(F)", "round(F)",
		"sqrt(abs(F))", "min(F, I)", "max(F, F)", "tax(F)", "log(1 + abs(F))"},
	'S': {"region", "item", `"tea"`, `"north"`, `""`, `"a very large pot of tea"`},
	'C': {"quantity < 24", "discount >= 0.05", "true", "I == I", "I <= F", "F > F", "S == S", "S != S", "S < S", "S >= S",
		"!(C)", "C && C", "C && C", "(C || C)"},
}

func derive(r *rand.Rand, form string, depth int) string {
	var out strings.Builder
	for _, symbol := range form {
		forms := grammar[symbol]
		if forms == nil {
			out.WriteRune(symbol)
			continue
		}
		if depth == 0 {
			forms = forms[:2]
		}
		out.WriteString(derive(r, forms[r.IntN(len(forms))], depth-1))
	}
	return out.String()
}

func TestRandomQueriesAgreeWithATree(t *testing.T) {
	table := sales(t, 2*batchSize+77)
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		pick := func(forms ...string) string { return derive(r, forms[r.IntN(len(forms))], 1+r.IntN(3)) }
		asked := question{pick("I", "F"), pick("C"), pick("", "", "", "I", "F", "S", "C")}
		q, options := mustParse(t, table, asked), &pablo.Options{Verify: true, Safepoints: seed%2 == 0}
		if seed%10 < 2 {
			options.Execution = pablo.Interpret
		}
		if got, want := prepare(t, q, options)()(), (tree{q}).prepare()()(); !got.agrees(want) {
			t.Errorf("seed %d, %q: got %v, want %v", seed, asked, got, want)
		}
	}
}

func TestARareRowIsFoundAfterEmptyBatches(t *testing.T) {
	csv := []byte("n\n")
	for n := range 9 * batchSize {
		csv = fmt.Appendln(csv, n)
	}
	if got := ask(t, string(csv), question{sum: "n", where: "n == 4000 || n == 5000 || n == 9215"}); got != "18215" {
		t.Errorf("got %s", got)
	}
}

func TestAQueryStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rows := 0
	numberFunctions["cancel"] = func(xs []float64) {
		cancel()
		time.Sleep(10 * time.Millisecond) // another goroutine passes the request on
		rows += len(xs)
	}
	defer delete(numberFunctions, "cancel")
	table := sales(t, 50*batchSize)
	q := mustParse(t, table, question{sum: "cancel(price)", where: "true"})
	p := mustCompile(t, q, &pablo.Options{Safepoints: true})
	if _, err := p.run(ctx); !errors.Is(err, context.Canceled) || rows == table.rows {
		t.Errorf("got %v after %d rows", err, rows)
	}
}
