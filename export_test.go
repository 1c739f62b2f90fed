package pablo

import "testing"

// CompileCounted makes code that stops only where jit.StopAt says. A seed other than zero makes
// the compiler's choices random.
func CompileCounted(source Source, o *Options, seed uint64) (*Code, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	options.Debug.Counted, options.Stress = true, seed
	return o.load(source, options)
}

// OptimizedGraph is the text of each function, after its name, before its macros are expanded.
func OptimizedGraph(t *testing.T, source Source, o *Options) (text string) {
	t.Helper()
	options, err := o.resolve(Baseline)
	if err != nil {
		t.Fatal(err)
	}
	options.StopAfter = "optimize"
	unit, err := readSource(source, options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range unit.Module.Functions {
		text += unit.Module.Symbols[f.Symbol].Name + ":\n" + f.Graph.Text(nil)
	}
	return text
}
