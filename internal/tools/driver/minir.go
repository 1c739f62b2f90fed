package driver

import (
	"cmp"
	"fmt"
	"slices"

	"pablo/internal/base/diag"
	"pablo/internal/front/minir"
	"pablo/internal/front/minir/amd64"
	"pablo/internal/pipeline"
	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Stage is how far towards an allocation MinIR is taken: a value of --after.
type Stage string

const (
	StageLower    Stage = "lower"
	StageSpill    Stage = "spill"
	StageRegalloc Stage = "regalloc"
)

// Stages lists them all.
var Stages = []Stage{StageLower, StageSpill, StageRegalloc}

// MinIRRequest is the part of a Request that concerns MinIR.
type MinIRRequest struct {
	Stage    Stage               // of the MinIR that is written; if empty, it stays as it is
	Target   *Source             // if set, it describes the registers in place of the source
	Original *Source             // if set, the source is an allocation of it
	Report   func([]minir.Stats) // if set, it is told what each function's allocation costs

	// A MinIR source has its own CPU and level, unless these say that the user chose them.
	HasCPU, HasLevel bool
}

// makeMinIR exports MinIR, or finishes the compile of a MinIR source.
func (j *Job) makeMinIR(r Request) (Product, error) {
	doc, err := j.document(r)
	if err != nil {
		return nil, err
	}
	if r.Kind != KindMinIR {
		return j.compileMinIR(doc, r)
	}
	if r.Stage == StageSpill || r.Stage == StageRegalloc {
		return doc.Write, j.allocate(doc, r)
	}
	doc.Annotate()
	return doc.Write, nil
}

// reportCosts allocates only to tell r.Report, for a product that is made some other way.
func (j *Job) reportCosts(r Request) error {
	quiet := Job{Source: j.Source, Options: j.Options, Warn: func(*diag.Error) {}, Note: func(string) {}}
	quiet.Options.Timed, quiet.Options.Debug.Rewrites = false, nil
	doc, err := quiet.document(r)
	if err != nil {
		return err
	}
	return j.allocate(doc, r)
}

func (j *Job) document(r Request) (*minir.Document, error) {
	if j.Source.Language != MinIR {
		return j.export(r)
	}
	doc, err := j.readMinIR(r)
	if err != nil {
		return nil, err
	}
	var symbols []string
	for _, fn := range doc.Functions {
		symbols = append(symbols, fn.Label)
	}
	shown, err := r.choose(symbols)
	if err != nil {
		return nil, err
	}
	doc.Functions = slices.DeleteFunc(doc.Functions, func(fn *minir.Function) bool { return !shown(fn.Label) })
	return doc, nil
}

func (j *Job) readMinIR(r Request) (doc *minir.Document, err error) {
	var target *minir.Target
	if r.Target != nil {
		if target, err = minir.ReadTarget(r.Target.Name, r.Target.Text); err != nil {
			return nil, err
		}
	}
	var original *minir.Document
	if r.Original != nil {
		if original, err = minir.Read(r.Original.Name, r.Original.Text, target); err != nil {
			return nil, err
		}
		target = original.Target
	}
	if doc, err = minir.Read(j.Source.Name, j.Source.Text, target); err == nil {
		doc.Original = original
	}
	return doc, err
}

func (j *Job) export(r Request) (*minir.Document, error) {
	options := j.Options
	options.StopAfter = string(StageLower)
	var functions []amd64.Selected
	unit, err := j.observe(r, options, func(s pipeline.Snapshot) {
		if s.Pass == options.StopAfter {
			f := new(mir.Func)
			s.Machine.CopyTo(f)
			functions = append(functions, amd64.Selected{Symbol: s.Function.Symbol, Func: f})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(functions, func(a, b amd64.Selected) int { return cmp.Compare(a.Symbol, b.Symbol) })
	if err := amd64.CheckExport(&unit.Module.File, functions); err != nil {
		return nil, err
	}
	doc := amd64.Export(&unit.Module.File, functions, amd64.Settings{CPU: options.CPU, Level: options.Level})
	doc.File = j.Source.Name
	return doc, nil
}

// machine opens a document as x86-64 code.
func (j *Job) machine(doc *minir.Document, r Request) (*amd64.Machine, error) {
	m, err := amd64.Open(doc)
	if err != nil {
		return nil, err
	}
	if asked := j.Options.CPU; r.HasCPU && !asked.Has(m.CPU) {
		return nil, fmt.Errorf("%s has instructions for %s, so it cannot be compiled for %s", doc.File, m.CPU, asked)
	}
	if r.HasLevel {
		m.Level = j.Options.Level
	}
	return m, nil
}

// allocate takes the document to the request's stage. MinIR that is only rewritten is taken at its
// word, and gains nothing but moves; otherwise the allocation is the one that a compile would make.
func (j *Job) allocate(doc *minir.Document, r Request) error {
	options := minir.Options{
		Options:   regalloc.Options{Stress: j.Options.Stress, Verify: j.Options.Verify, Fast: j.Options.Level == 0},
		OnlySpill: r.Stage == StageSpill,
	}
	if amd64.IsDialect(doc) {
		m, err := j.machine(doc, r)
		if err != nil {
			return err
		}
		options.Judge, options.Fast = m, m.Level == 0
		if j.Source.Language != MinIR || r.Kind != KindMinIR {
			options.Machine, options.Remat = m, true
		}
	}
	var costs []minir.Stats
	if r.Report != nil {
		options.Report = func(s minir.Stats) { costs = append(costs, s) }
	}
	if err := doc.Allocate(options); err != nil || r.Report == nil {
		return err
	}
	r.Report(costs)
	return nil
}

func (j *Job) compileMinIR(doc *minir.Document, r Request) (Product, error) {
	m, err := j.machine(doc, r)
	if err != nil {
		return nil, err
	}
	file, err := m.Compile(amd64.Options{
		Stress: j.Options.Stress, Verify: j.Options.Verify,
		Bytes: r.Kind == KindObject, Assembly: r.Kind == KindAssembly,
	})
	if err != nil {
		return nil, err
	}
	return codeProduct(file, r), nil
}
