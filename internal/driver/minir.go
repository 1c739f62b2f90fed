package driver

import "errors"

// makeMinIR exports MinIR, or finishes the compile of a MinIR source.
func (j *Job) makeMinIR(Request) (Product, error) {
	return nil, errors.New("MinIR is not wired in yet")
}
