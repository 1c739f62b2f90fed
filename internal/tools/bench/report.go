package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
)

// Report holds every sample, and the ratios drawn from them.
type Report struct {
	Machine  Machine   `json:"machine"`
	Cases    []Case    `json:"cases"`
	Summary  []Summary `json:"summary"`
	Notes    []string  `json:"notes,omitempty"`
	Failures []string  `json:"failures,omitempty"`
}

// ReadReports joins reports that were saved as JSON. They must be of one machine.
func ReadReports(files []string) (*Report, error) {
	var all Report
	for i, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		var r Report
		switch err := json.Unmarshal(data, &r); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case len(r.Cases) == 0 || slices.ContainsFunc(r.Cases, func(c Case) bool { return slices.Contains(c.Entries, nil) }):
			return nil, fmt.Errorf("%s is not a report of pablo-bench", file)
		case i > 0 && r.Machine != all.Machine:
			return nil, fmt.Errorf("%s is from %q, and %s from %q", file, r.Machine, files[0], all.Machine)
		}
		all.Machine, all.Cases = r.Machine, append(all.Cases, r.Cases...)
		all.Notes, all.Failures = append(all.Notes, r.Notes...), append(all.Failures, r.Failures...)
	}
	all.summarize()
	return &all, nil
}

// Machine says where the figures were taken.
type Machine struct {
	Processor string `json:"processor"`
	Cores     int    `json:"cores"`
	Level     string `json:"level"`
	Clang     string `json:"clang,omitempty"`
}

// Case is one program, at one width if it is a kernel, and in one setting if it scans.
type Case struct {
	Suite       Suite        `json:"suite"`
	Program     string       `json:"program"`
	Width       int64        `json:"width,omitempty"`
	Text        string       `json:"text,omitempty"`
	Setting     Setting      `json:"setting,omitempty"`
	Entries     []*Entry     `json:"entries"`
	Comparisons []Comparison `json:"comparisons"`
}

func (c *Case) group() string {
	if c.Suite == Kernels {
		return fmt.Sprintf("kernel, N=%d", c.Width)
	}
	if c.Text != "" {
		return fmt.Sprintf("%s on %s%s", c.Suite, c.Text, captions[c.Setting])
	}
	return string(c.Suite) + captions[c.Setting]
}

func (c *Case) title() string { return fmt.Sprintf("%s (%s)", c.Program, c.group()) }

// Entry is what one contender took. Times are by round, and memory is the peak in bytes.
type Entry struct {
	Name                    string    `json:"name"`
	CompileSeconds          []float64 `json:"compileSeconds,omitempty"`
	CompileProcessorSeconds []float64 `json:"compileProcessorSeconds,omitempty"`
	RunSeconds              []float64 `json:"runSeconds,omitempty"`
	CodeBytes               int64     `json:"codeBytes,omitempty"`
	CompileMemory           int64     `json:"compileMemory,omitempty"`
	RunMemory               int64     `json:"runMemory,omitempty"`
}

func (e *Entry) addRun(u usage) {
	e.RunSeconds, e.RunMemory = append(e.RunSeconds, u.seconds), max(e.RunMemory, u.memory)
}

// Measure is something that less of is better.
type Measure string

// The measures.
const (
	RunTime              Measure = "run time"
	CompileTime          Measure = "compile time"
	CodeSize             Measure = "code size"
	CompileMemory        Measure = "compile memory"
	RunMemory            Measure = "run memory"
	CompileProcessorTime Measure = "compile processor time"
)

var measures = []Measure{RunTime, CompileTime, CodeSize, CompileMemory, RunMemory, CompileProcessorTime}

func (e *Entry) samples(m Measure) []float64 {
	var bytes int64
	switch m {
	case RunTime:
		return e.RunSeconds
	case CompileTime:
		return e.CompileSeconds
	case CompileProcessorTime:
		return e.CompileProcessorSeconds
	case CodeSize:
		bytes = e.CodeBytes
	case CompileMemory:
		bytes = e.CompileMemory
	case RunMemory:
		bytes = e.RunMemory
	}
	if bytes == 0 {
		return nil
	}
	return []float64{float64(bytes)}
}

// Ratio is a peer's figure over ours, so above 1 we are ahead.
type Ratio struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Comparison has, for each measure, the median of the rounds' ratios and their range.
type Comparison struct {
	Ours   string            `json:"ours"`
	Peer   string            `json:"peer"`
	Ratios map[Measure]Ratio `json:"ratios"`
}

func compare(ours, peer *Entry) Comparison {
	c := Comparison{Ours: ours.Name, Peer: peer.Name, Ratios: map[Measure]Ratio{}}
	for _, m := range measures {
		a, b := ours.samples(m), peer.samples(m)
		if len(a) == 0 || len(b) == 0 {
			continue
		}
		// A slow compile has fewer samples, and each stands for several rounds.
		ratios := make([]float64, max(len(a), len(b)))
		for round := range ratios {
			ratios[round] = b[round%len(b)] / a[round%len(a)]
		}
		c.Ratios[m] = Ratio{median(ratios), slices.Min(ratios), slices.Max(ratios)}
	}
	return c
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Summary has, for each measure, the geometric mean of the programs' ratios and their range.
type Summary struct {
	Group    string `json:"group"`
	Programs int    `json:"programs"`
	Comparison
}

func (r *Report) summarize() {
	var members [][]Comparison
	for _, c := range r.Cases {
		for _, comparison := range c.Comparisons {
			group, peer := c.group(), comparison.Peer
			i := slices.IndexFunc(r.Summary, func(s Summary) bool { return s.Group == group && s.Peer == peer })
			if i < 0 {
				i, members = len(r.Summary), append(members, nil)
				empty := Comparison{comparison.Ours, peer, map[Measure]Ratio{}}
				r.Summary = append(r.Summary, Summary{Group: group, Comparison: empty})
			}
			members[i] = append(members[i], comparison)
		}
	}
	for i, comparisons := range members {
		r.Summary[i].Programs = len(comparisons)
		for _, m := range measures {
			var values []float64
			logSum := 0.0
			for _, c := range comparisons {
				if ratio, ok := c.Ratios[m]; ok {
					values, logSum = append(values, ratio.Value), logSum+math.Log(ratio.Value)
				}
			}
			if len(values) > 0 {
				mean := math.Exp(logSum / float64(len(values)))
				r.Summary[i].Ratios[m] = Ratio{mean, slices.Min(values), slices.Max(values)}
			}
		}
	}
}
