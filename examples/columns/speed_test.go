package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"pablo"
)

// columns are those of [sales].
type columns struct {
	customer, quantity []int64
	price, discount    []float64
	region, item       []string
}

// benchmarks has each query as one would write it by hand, which is with no check for overflow.
var benchmarks = []struct {
	name string
	question
	byHand func(c *columns) func() result
}{
	{"Total", question{"quantity", "true", ""}, func(c *columns) func() result {
		var total int64
		for _, quantity := range c.quantity {
			total += quantity
		}
		return single(total)
	}},
	{"Sevens", question{"1", "customer % 7 == 0", ""}, func(c *columns) func() result {
		var count int64
		for _, customer := range c.customer {
			if customer%7 == 0 {
				count++
			}
		}
		return single(count)
	}},
	{"Numbers", question{"price * discount", "quantity < 24 && discount >= 0.05", ""}, func(c *columns) func() result {
		total := 0.0
		for i, quantity := range c.quantity {
			if quantity < 24 && c.discount[i] >= 0.05 {
				total += c.price[i] * c.discount[i]
			}
		}
		return single(total)
	}},
	{"Rare", question{"price", "customer == 42", ""}, func(c *columns) func() result {
		total := 0.0
		for i, customer := range c.customer {
			if customer == 42 {
				total += c.price[i]
			}
		}
		return single(total)
	}},
	{"Checked", question{"quantity * customer", "price < 50", ""}, func(c *columns) func() result {
		var total int64
		for i, price := range c.price {
			if price < 50 {
				total += c.quantity[i] * c.customer[i]
			}
		}
		return single(total)
	}},
	{"StringEqual", question{"price", `region == "north"`, ""}, func(c *columns) func() result {
		total := 0.0
		for i, region := range c.region {
			if region == "north" {
				total += c.price[i]
			}
		}
		return single(total)
	}},
	{"StringOrder", question{"quantity", `item < "iced tea"`, ""}, func(c *columns) func() result {
		var total int64
		for i, item := range c.item {
			if item < "iced tea" {
				total += c.quantity[i]
			}
		}
		return single(total)
	}},
	{"ByString", question{"price", "true", "region"}, func(c *columns) func() result {
		groups := map[string]float64{}
		for i, region := range c.region {
			groups[region] += c.price[i]
		}
		return grouped(groups)
	}},
	{"ByCustomer", question{"quantity", "discount < 0.05", "customer"}, func(c *columns) func() result {
		groups := map[int64]int64{}
		for i, discount := range c.discount {
			if discount < 0.05 {
				groups[c.customer[i]] += c.quantity[i]
			}
		}
		return grouped(groups)
	}},
	{"GoOnSome", question{"tax(price)", "quantity < 24", ""}, func(c *columns) func() result {
		total := 0.0
		for i, quantity := range c.quantity {
			if quantity < 24 {
				total += tax(c.price[i])
			}
		}
		return single(total)
	}},
	{"GoOnAll", question{"log(1 + price)", "true", ""}, func(c *columns) func() result {
		total := 0.0
		for _, price := range c.price {
			total += math.Log(1 + price)
		}
		return single(total)
	}},
}

const benchmarkRows = 1 << 18

// byTurns runs some jobs in each order, and gives their times in each round. Each runs twice,
// and the first warms the caches.
func byTurns(b *testing.B, jobs ...func() func() result) (times [][]float64) {
	want := jobs[0]()()
	for i, job := range jobs {
		if got := job()(); !got.agrees(want) {
			b.Fatalf("job %d gives %v, but the first %v", i, got, want)
		}
	}
	for b.Loop() {
		round := make([]float64, len(jobs))
		for turn := range jobs {
			i := (turn + len(times)) % len(jobs)
			jobs[i]()
			started := time.Now()
			jobs[i]()
			round[i] = float64(time.Since(started))
		}
		times = append(times, round)
	}
	b.ReportMetric(0, "ns/op")
	return times
}

func median(rounds [][]float64, of func(times []float64) float64) float64 {
	var figures []float64
	for _, times := range rounds {
		figures = append(figures, of(times))
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// BenchmarkQueriesAgainstGo runs the code that the command would, which has safepoints.
func BenchmarkQueriesAgainstGo(b *testing.B) {
	t := sales(b, benchmarkRows)
	at := t.columns
	c := &columns{at[0].ints, at[1].ints, at[2].floats, at[3].floats, at[4].strings, at[5].strings}
	for _, it := range benchmarks {
		b.Run(it.name, func(b *testing.B) {
			q, options := mustParse(b, t, it.question), &pablo.Options{Safepoints: true}
			rounds := byTurns(b, prepare(b, q, options), func() func() result { return it.byHand(c) }, tree{q}.prepare())
			b.ReportMetric(median(rounds, func(t []float64) float64 { return t[0] / benchmarkRows }), "ns/row")
			b.ReportMetric(median(rounds, func(t []float64) float64 { return t[1] / t[0] }), "x-hand")
			b.ReportMetric(median(rounds, func(t []float64) float64 { return t[2] / t[0] }), "x-tree")

			least := time.Hour
			for range 10 {
				started := time.Now()
				mustCompile(b, q, options)
				least = min(least, time.Since(started))
			}
			b.ReportMetric(least.Seconds()*1e3, "compile-ms")
		})
	}
}

// BenchmarkSafepoints has a table on which the quickest query takes about a microsecond, and a large one.
func BenchmarkSafepoints(b *testing.B) {
	for name, rows := range map[string]int{"Small": 1 << 13, "Large": benchmarkRows} {
		t := sales(b, rows)
		for _, it := range benchmarks {
			b.Run(name+"/"+it.name, func(b *testing.B) {
				q := mustParse(b, t, it.question)
				rounds := byTurns(b, prepare(b, q, nil), prepare(b, q, &pablo.Options{Safepoints: true}))
				b.ReportMetric(median(rounds, func(t []float64) float64 { return t[0] / 1e3 }), "µs-without")
				b.ReportMetric(median(rounds, func(t []float64) float64 { return t[1] / t[0] }), "x-time-with")
			})
		}
	}
}

// BenchmarkStop cancels each query on a table that no cache holds, and times the way to its return.
func BenchmarkStop(b *testing.B) {
	t := sales(b, benchmarkRows)
	const copies = 32
	t.rows *= copies
	for i, c := range t.columns {
		t.columns[i].ints, t.columns[i].floats = slices.Repeat(c.ints, copies), slices.Repeat(c.floats, copies)
		t.columns[i].strings = slices.Repeat(c.strings, copies)
	}
	for _, it := range benchmarks {
		b.Run(it.name, func(b *testing.B) {
			p := mustCompile(b, mustParse(b, t, it.question), &pablo.Options{Safepoints: true})
			var delays []time.Duration
			for i := 0; b.Loop(); i++ {
				ctx, cancel := context.WithCancel(b.Context())
				cancelled := make(chan time.Time, 1)
				time.AfterFunc(time.Duration(200+i%400)*time.Microsecond, func() {
					cancelled <- time.Now()
					cancel()
				})
				// A query that ends first is run again.
				var err error
				for err == nil {
					_, err = p.run(ctx)
				}
				if delays = append(delays, time.Since(<-cancelled)); !errors.Is(err, context.Canceled) {
					b.Fatal(err)
				}
			}
			slices.Sort(delays)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(delays[len(delays)/2].Seconds()*1e6, "median-µs")
			b.ReportMetric(delays[len(delays)*99/100].Seconds()*1e6, "p99-µs")
		})
	}
}
