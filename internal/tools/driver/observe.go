package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
)

// observe compiles, and shows the functions that the request asks for to see after every pass.
func (j *Job) observe(r Request, options pipeline.Options, see func(pipeline.Snapshot)) (*pipeline.Unit, error) {
	var isShown func(symbol string) bool
	var lastPass string
	options.Debug.Names = true
	options.Observe = func(s pipeline.Snapshot) {
		if isShown(s.Name) {
			lastPass = s.Pass
			see(s)
		}
	}
	unit, err := j.read(options)
	if err == nil {
		isShown, err = r.choose(functionSymbols(unit.Module))
	}
	if err == nil {
		err = j.finish(unit)
	}
	if err != nil {
		return nil, err
	}
	if r.Function != "" && !slices.ContainsFunc(functionSymbols(unit.Module), isShown) {
		return nil, r.explainDropped(lastPass)
	}
	return unit, nil
}

func (r Request) explainDropped(lastPass string) error {
	advice := "try --disable inline"
	if r.Kind != KindMinIR {
		advice = fmt.Sprintf("add --after %s to see it until then, or %s", lastPass, advice)
	}
	const cause = "function %q was inlined wherever it is called, or is never called, and is dropped after pass %s: %s"
	return fmt.Errorf(cause, r.Function, lastPass, advice)
}

func functionSymbols(m *module.Module) (symbols []string) {
	for _, f := range m.Functions {
		symbols = append(symbols, m.Symbols[f.Symbol].Name)
	}
	return symbols
}

// choose gives a test for the symbol that the request names or, if there is none, for those with that name in the source.
func (r Request) choose(symbols []string) (isShown func(symbol string) bool, _ error) {
	if r.Function == "" || slices.ContainsFunc(symbols, r.namesSymbol) {
		return r.namesSymbol, nil
	}
	chosen := map[string]bool{}
	for _, symbol := range symbols {
		if r.mayShow(symbol) {
			chosen[symbol] = true
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no function is named %q: the file defines %s", r.Function, listFunctions(symbols))
	}
	return func(symbol string) bool { return chosen[symbol] }, nil
}

func (r Request) namesSymbol(symbol string) bool {
	return r.Function == "" || symbol == r.Function || "@"+symbol == r.Function
}

// mayShow reports whether the request names a function in any way.
func (r Request) mayShow(symbol string) bool {
	return r.namesSymbol(symbol) || sourceName(symbol) == r.Function ||
		strings.HasSuffix("::"+pathName(symbol), "::"+r.Function)
}

func listFunctions(symbols []string) string {
	const most = 8
	var names []string
	for _, symbol := range symbols[:min(len(symbols), most)] {
		names = append(names, diag.Printable(pathName(symbol)))
	}
	if len(symbols) > most {
		names = append(names, "...")
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// sourceName is how C++ or Rust writes a symbol, such as geo::area<int>(int). Other symbols stay as they are.
func sourceName(symbol string) string { return demangled(symbol) }

// pathName is sourceName without types, such as geo::area.
func pathName(symbol string) string {
	return demangled(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

func demangled(symbol string, options ...demangle.Option) string {
	// A long symbol can take quadratic time, and a short one can spell a name of exponential length.
	const longestSymbol, logOfLongestName = 4096, 10
	if len(symbol) > longestSymbol {
		return symbol
	}
	return demangle.Filter(symbol, append(options, demangle.MaxLength(logOfLongestName))...)
}
