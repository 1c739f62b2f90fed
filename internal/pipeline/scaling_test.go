package pipeline_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"pablo/graph"
	"pablo/internal/pipeline"
)

// A shape is one function made of n like parts. In a part, K is its number, J the one before,
// and R any.
type shape struct {
	name, head, part, tail string
	// If set, join is repeated once for each part after the tail, and then comes end.
	join, end string
	// If set, a part is repeated at the start of the function.
	declare string
	size    int // of the larger input, if not defaultSize
}

const defaultSize = 50000

var shapes = []shape{
	{
		name: "chain",
		head: "%v0 = add i64 %x, 1\n",
		part: "%aK = mul i64 %vJ, %x\n%vK = xor i64 %aK, K\n",
		tail: "ret i64 %vN\n",
	},
	{
		name: "diamonds",
		head: "br label %b0\nb0:\n%v0 = add i64 %x, 1\n",
		part: "%cK = icmp ult i64 %vJ, K\nbr i1 %cK, label %tK, label %fK\n" +
			"tK:\n%aK = load i64, ptr %p\nbr label %bK\n" +
			"fK:\n%sK = mul i64 %vJ, %x\nstore i64 %sK, ptr %q\nbr label %bK\n" +
			"bK:\n%vK = phi i64 [%aK, %tK], [%sK, %fK]\n",
		tail: "ret i64 %vN\n",
	},
	{
		name: "selects",
		head: "br label %b0\nb0:\n%v0 = add i64 %x, 1\n",
		part: "%cK = icmp ult i64 %vJ, K\nbr i1 %cK, label %tK, label %bK\n" +
			"tK:\n%aK = xor i64 %vJ, %x\nbr label %bK\n" +
			"bK:\n%vK = phi i64 [%aK, %tK], [%vJ, %bJ]\n",
		tail: "ret i64 %vN\n",
	},
	{
		name: "loops",
		head: "br label %b0\nb0:\n%v0 = add i64 %x, 1\n",
		part: "br label %hK\nhK:\n%iK = phi i64 [0, %bJ], [%nK, %lK]\n%vK = phi i64 [%vJ, %bJ], [%sK, %lK]\n" +
			"%cK = icmp ult i64 %iK, %x\nbr i1 %cK, label %lK, label %bK\n" +
			"lK:\n%atK = getelementptr i64, ptr %p, i64 %iK\n%eK = load i64, ptr %atK\n%sK = add i64 %vK, %eK\n" +
			"%nK = add i64 %iK, 1\nbr label %hK\nbK:\n",
		tail: "ret i64 %vN\n",
	},
	{
		name: "exits",
		head: "br label %b0\nb0:\n%v0 = add i64 %x, 1\n",
		part: "%vK = call i64 @step(i64 %vJ)\n%cK = icmp eq i64 %vK, K\nbr i1 %cK, label %out, label %bK\nbK:\n",
		tail: "br label %out\nout:\n%r = phi i64 [0, %bN]",
		join: ", [%vJ, %bJ]",
		end:  "\nret i64 %r\n",
	},
	{
		name: "cases",
		head: "br label %pick\n",
		part: "cK:\n%aK = load i64, ptr %p\n%vK = mul i64 %aK, K\nstore i64 %vK, ptr %q\nbr label %out\n",
		tail: "out:\nret i64 %x\npick:\nswitch i64 %x, label %out [",
		join: "\ni64 K0, label %cK",
		end:  "]\n",
	},
	// The rest keep their variables in allocas, as a front end does.
	{
		name: "ifs", size: 5000,
		head: "br label %b0\nb0:\n",
		part: "%cK = icmp eq i64 %x, K\nbr i1 %cK, label %tK, label %bK\ntK:\n" + addStep("K") + "br label %bK\nbK:\n",
		tail: returnSum,
	},
	{
		name: "cleanup", size: 5000,
		declare: "%tK = alloca i64\n",
		head:    "%way = alloca i1\nbr label %b0\nb0:\n",
		part: "%vK = call i64 @step(i64 K)\nstore i64 %vK, ptr %tK\n%cK = icmp ne i64 %vK, 0\n" +
			"br i1 %cK, label %earlyK, label %onK\nearlyK:\n%wK = load i64, ptr %tK\n" + addStep("%wK") +
			"store i1 true, ptr %way\nbr label %endK\nonK:\nstore i1 false, ptr %way\nbr label %endK\n" +
			"endK:\n%dK = load i1, ptr %way\nbr i1 %dK, label %out, label %bK\nbK:\n",
		tail: "br label %out\nout:\n" + returnSum,
	},
	{
		name: "returns", size: 5000,
		head: "%way = alloca i1\n%i = alloca i64\nbr label %loop\nloop:\n%at = load i64, ptr %i\n",
		part: "%vK = call i64 @step(i64 %at)\n%cK = icmp eq i64 %vK, %x\nbr i1 %cK, label %tK, label %bK\n" +
			"tK:\nstore i64 K, ptr %sum\nstore i1 true, ptr %way\nbr label %end\nbK:\n",
		tail: "%next = add i64 %at, 1\nstore i64 %next, ptr %i\n%more = icmp ult i64 %next, %x\n" +
			"br i1 %more, label %loop, label %done\ndone:\nstore i1 false, ptr %way\nbr label %end\n" +
			"end:\n%early = load i1, ptr %way\nbr i1 %early, label %out, label %late\n" +
			"late:\nret i64 0\nout:\n" + returnSum,
	},
	{
		name: "ladder", size: 5000,
		declare: "%tK = alloca i64\n",
		part: "%vK = call i64 @step(i64 K)\nstore i64 %vK, ptr %tK\n%cK = icmp eq i64 %vK, 0\n" +
			"br i1 %cK, label %eK, label %bK\neK:\n%wK = load i64, ptr %tK\n" + addStep("%wK") + "br label %eJ\nbK:\n",
		tail: "br label %eN\ne0:\n" + returnSum,
	},
	{
		name: "gotos", size: 15000,
		head: "br label %b0\nb0:\n",
		part: addStep("K") + "%cK = icmp eq i64 %newK, K\nbr i1 %cK, label %bR, label %bK\nbK:\n",
		tail: returnSum,
	},
	{
		name: "nest", size: 1500,
		declare: "%iK = alloca i64\n",
		part: "store i64 0, ptr %iK\nbr label %hK\nhK:\n%vK = load i64, ptr %iK\n%cK = icmp ult i64 %vK, %x\n" +
			"br i1 %cK, label %bK, label %lJ\n" +
			"lK:\n%wK = load i64, ptr %iK\n%nK = add i64 %wK, 1\nstore i64 %nK, ptr %iK\n" +
			"br label %hK\nbK:\n%atK = getelementptr i64, ptr %p, i64 %vK\n%eK = load i64, ptr %atK\n" +
			"%oldK = load i64, ptr %sum\n%newK = add i64 %oldK, %eK\nstore i64 %newK, ptr %sum\n",
		tail: "br label %lN\nl0:\n" + returnSum,
	},
	{
		name: "switch-variables", size: 2000,
		declare: "%tK = alloca i64\n",
		head:    "%t0 = alloca i64\nbr label %pick\n",
		part: "cK:\n%vK = load i64, ptr %tJ\n%wK = call i64 @step(i64 %vK)\nstore i64 %wK, ptr %tK\n" +
			"br label %pick\n",
		tail: "out:\n%r = load i64, ptr %tN\nret i64 %r\npick:\n%next = load volatile i64, ptr %p\n" +
			"switch i64 %next, label %out [",
		join: "\ni64 K, label %cK",
		end:  "]\n",
	},
	{
		name: "call-chain", size: 10000,
		head: "%r = call i64 @fN(i64 %x)\nret i64 %r\n}\ndefine internal i64 @f0(i64 %x) {\nret i64 %x\n",
		part: "}\ndefine internal i64 @fK(i64 %x) {\n%bit = and i64 %x, K\n%c = icmp eq i64 %bit, 0\n" +
			"br i1 %c, label %own, label %on\nown:\n%a = call i64 @step(i64 %x)\nret i64 %a\n" +
			"on:\n%y = mul i64 %x, 3\n%b = call i64 @fJ(i64 %y)\nret i64 %b\n",
	},
}

const returnSum = "%r = load i64, ptr %sum\nret i64 %r\n"

func addStep(argument string) string {
	return "%gK = call i64 @step(i64 " + argument + ")\n%oldK = load i64, ptr %sum\n" +
		"%newK = add i64 %oldK, %gK\nstore i64 %newK, ptr %sum\n"
}

func (s shape) source(n int) []byte {
	var out bytes.Buffer
	random := rand.New(rand.NewPCG(1, 0))
	write := func(template string, k int) {
		for _, c := range []byte(template) {
			switch c {
			case 'K', 'N':
				fmt.Fprint(&out, k)
			case 'R':
				fmt.Fprint(&out, random.IntN(n))
			case 'J':
				fmt.Fprint(&out, k-1)
			default:
				out.WriteByte(c)
			}
		}
	}
	out.WriteString("declare i64 @step(i64)\ndefine i64 @f(i64 %x, ptr %p, ptr %q) {\n%sum = alloca i64\n")
	for k := range n {
		write(s.declare, k+1)
	}
	write(s.head, n)
	for k := range n {
		write(s.part, k+1)
	}
	write(s.tail, n)
	for k := range n {
		write(s.join, k+1)
	}
	out.WriteString(s.end + "}\n")
	return out.Bytes()
}

// cost compiles with no scratch memory left from an earlier run.
func cost(b *testing.B, source []byte) (elapsed time.Duration, allocated uint64) {
	runtime.GC()
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	started := time.Now()
	unit, err := pipeline.ReadLLVM("scaling.ll", source, pipeline.Options{Level: 2, Bytes: true})
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		b.Fatal(err)
	}
	elapsed = time.Since(started)
	runtime.ReadMemStats(&after)
	return elapsed, after.TotalAlloc - before.TotalAlloc
}

// BenchmarkScaling reports what ten times the function costs, in time and in memory allocated.
func BenchmarkScaling(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			size := cmp.Or(s.size, defaultSize)
			small, large := s.source(size/10), s.source(size)
			var smallTime, largeTime time.Duration
			var smallBytes, largeBytes uint64
			for b.Loop() {
				elapsed, allocated := cost(b, small)
				smallTime, smallBytes = smallTime+elapsed, smallBytes+allocated
				elapsed, allocated = cost(b, large)
				largeTime, largeBytes = largeTime+elapsed, largeBytes+allocated
			}
			b.ReportMetric(float64(largeTime)/float64(smallTime), "x-time")
			b.ReportMetric(float64(largeBytes)/float64(smallBytes), "x-memory")
			b.ReportMetric(float64(largeBytes)/float64(b.N)/1e6, "MB")
		})
	}
}

func TestShapesCompile(t *testing.T) {
	for _, s := range shapes {
		compile(t, s.source(200), pipeline.Options{Level: 2, Bytes: true})
	}
}

// The size of a graph is the same on every machine, unlike time.
func TestGraphsGrowLinearly(t *testing.T) {
	for _, s := range shapes {
		size := func(n int) (total int) {
			options := pipeline.Options{Level: 2, StopAfter: "optimize"}
			for _, f := range compile(t, s.source(n), options).Functions {
				for node := range graph.Node(f.Graph.Len()) {
					total += 1 + len(f.Graph.Inputs(node))
				}
			}
			return total
		}
		if small, large := size(400), size(1200); large > 4*small {
			t.Errorf("%s: three times the size gives %d nodes and edges in place of %d", s.name, large, small)
		}
	}
}
