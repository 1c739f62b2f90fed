package graph

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Text is the graph's stable text form: a line for each live node, in the order of Live.
// Nodes are numbered as they are printed, and constants are written where they are used.
// If note is set, what it says of a node follows as a comment.
func (g *Graph) Text(note func(Node) string) string {
	live := g.Live()
	numbers := make([]int, g.Len())
	count := 0
	for _, n := range live {
		if !g.isInline(n) {
			count++
			numbers[n] = count
		}
	}
	ref := func(n Node) string {
		switch {
		case n == None:
			return "_"
		case g.isInline(n):
			return g.Detail(n)
		case g.Name(n) != "":
			return fmt.Sprintf("%%%s.%d", plainOrQuoted(g.Name(n)), numbers[n])
		}
		return fmt.Sprintf("%%%d", numbers[n])
	}
	var out strings.Builder
	for _, n := range live {
		if g.isInline(n) {
			continue
		}
		out.WriteString(g.line(n, ref))
		if note != nil && note(n) != "" {
			out.WriteString("  ; " + note(n))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (g *Graph) isInline(n Node) bool { return g.Op(n) == Const || g.Op(n) == Global || g.Op(n) == Top }

func (g *Graph) line(n Node, ref func(Node) string) string {
	words := []string{" ", ref(n), "=", g.Op(n).String()}
	if g.IsControl(n) {
		words = words[1:]
	}
	if t := g.Type(n); t.IsValue() {
		words = append(words, t.String())
	}
	if detail := g.Detail(n); detail != "" {
		words = append(words, detail)
	}
	var operands []string
	for _, in := range g.Operands(n) {
		operands = append(operands, ref(in))
	}
	if len(operands) > 0 {
		words = append(words, strings.Join(operands, ", "))
	}
	switch control := g.ControlOf(n); {
	case g.Op(n) == Proj:
		words = append(words, "of", ref(control))
	case control != None:
		words = append(words, "at", ref(control))
	}
	return strings.Join(words, " ")
}

// Detail says in words what n's Aux and Flags mean.
func (g *Graph) Detail(n Node) string {
	text := g.auxText(n)
	names := []string{"nuw", "nsw", "exact", "inbounds", "disjoint", "nneg", "nocall"}
	if t := g.Type(n); g.Op(n) == FCmp || t.IsValue() && t.Elem().IsFloat() {
		names = []string{"nnan", "ninf", "nsz", "arcp", "contract", "reassoc"}
	}
	for bit, name := range names {
		if g.Flags(n)>>bit&1 != 0 {
			text += " " + name
		}
	}
	return strings.TrimSpace(text)
}

func (g *Graph) auxText(n Node) string {
	aux := g.Aux(n)
	if describe := details[g.Op(n)]; describe != nil {
		return describe(g, n)
	}
	switch g.Op(n) {
	case Top:
		return "top"
	case Const:
		return g.constantText(n)
	case Global:
		return "@" + plainOrQuoted(g.Lookup(n).Name)
	case Local:
		return fmt.Sprintf("[%d bytes]", g.Locals[aux].Size)
	case Proj:
		return g.projText(n)
	case Cmp:
		return Cond(aux).String()
	case FCmp:
		return FloatCond(aux).String()
	case Overflows:
		return Overflow(aux).text()
	case Ordered, Fence:
		return Order(aux).text(g.Op(n))
	case Call, Catch, Sigma:
		return ""
	case Switch:
		var cases []string
		for _, c := range g.Switches[aux].Cases {
			cases = append(cases, fmt.Sprintf("%d:%d", c.Value, c.Way))
		}
		return "[" + strings.Join(cases, " ") + "]"
	case Load, Store, MemCopy, MemSet, Phi:
		if slice := Access(aux).Slice(); slice != 0 {
			return fmt.Sprintf("[slice %d]", slice)
		}
		return ""
	}
	if aux != 0 {
		return fmt.Sprintf("[%d]", aux)
	}
	return ""
}

func (g *Graph) constantText(n Node) string {
	v, small := g.Int(n)
	switch t := g.Type(n); {
	case t == I1:
		return strconv.FormatBool(v != 0)
	case t == F32:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(v))), 'g', -1, 32)
	case t == F64:
		return strconv.FormatFloat(math.Float64frombits(uint64(v)), 'g', -1, 64)
	case small:
		return strconv.FormatInt(v, 10)
	}
	return fmt.Sprintf("%#x", g.Big(n))
}

func (g *Graph) projText(n Node) string {
	index := g.Aux(n)
	switch op := g.Op(g.ControlOf(n)); {
	case op == If:
		return strconv.FormatBool(index == ProjTrue)
	case op == Catch && index == ProjReturned:
		return "returned"
	case op == Catch:
		return "unwound"
	case op == Switch || op.IsPure():
		return fmt.Sprintf("#%d", index)
	case index < ProjValue:
		return g.Type(n).String()
	}
	return fmt.Sprintf("#%d", index-ProjValue)
}

func plainOrQuoted(name string) string {
	odd := func(r rune) bool {
		return !strings.ContainsRune("_.$-", r) && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	if strings.ContainsFunc(name, odd) {
		return strconv.Quote(name)
	}
	return name
}
