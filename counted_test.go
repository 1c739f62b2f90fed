package pablo

// CompileCounted makes code that stops only where jit.StopAt says. A seed other than zero makes
// the compiler's choices random.
func CompileCounted(source Source, o *Options, seed uint64) (*Code, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	options.Debug.Counted, options.Stress = true, seed
	return compile(source, options)
}
