package pipeline_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"
	"time"

	"pablo/internal/pipeline"
)

// A shape is one function made of n like parts. In a part, K is its number and J the one before.
type shape struct {
	name, head, part, tail string
	// If set, join is repeated once for each part after the tail, and then comes end.
	join, end string
}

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
}

func (s shape) source(n int) []byte {
	var out bytes.Buffer
	write := func(template string, k int) {
		for _, c := range []byte(template) {
			switch c {
			case 'K', 'N':
				fmt.Fprint(&out, k)
			case 'J':
				fmt.Fprint(&out, k-1)
			default:
				out.WriteByte(c)
			}
		}
	}
	out.WriteString("declare i64 @step(i64)\ndefine i64 @f(i64 %x, ptr %p, ptr %q) {\n" + s.head)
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
			small, large := s.source(5000), s.source(50000)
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
		})
	}
}

func TestShapesCompile(t *testing.T) {
	for _, s := range shapes {
		compile(t, s.source(200), pipeline.Options{Level: 2, Bytes: true})
	}
}
