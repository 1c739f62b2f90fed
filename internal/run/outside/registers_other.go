//go:build !amd64

package outside

import "reflect"

func (g *goFunc) runner() func(*Call) error { return g.runReflectively }

// runReflectively serves where Go's convention is not known.
func (g *goFunc) runReflectively(c *Call) error {
	in := zeros(g.Type.NumIn(), g.Type.In)
	if g.HasContext {
		in[0].Set(reflect.ValueOf(c.Context))
	}
	for i := range g.Params {
		g.Params[i].store(in, c.Args[i])
	}
	out := g.function.Call(in)
	if g.HasError && !out[len(out)-1].IsNil() {
		return Failure{out[len(out)-1].Interface().(error)}
	}
	for i := range g.Results {
		c.Results[i] = g.results[i].Apply(g.Results[i].load(out, c))
	}
	return nil
}
