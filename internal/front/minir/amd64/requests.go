package amd64

import (
	"math"

	"pablo/internal/front/minir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

var exposureNames = []string{
	x86.Unexposed: "none", x86.AddressTaken: "address_taken",
	x86.SmallArray: "small_array", x86.LargeArray: "large_array",
}

// bars are the keys of a frame that take registers away.
var bars = [...]struct {
	key     string
	feature cpu.Features
}{{"no_sse", cpu.NoSSE | cpu.NoVectorRegisters}, {"no_x87", cpu.NoX87}}

// describeRequests gives the keys of a frame for its function's own CPU and hardening.
func (e *exporter) describeRequests(frame *x86.Frame) (fields minir.Fields) {
	said := frame.Features.Level()
	if said != e.cpu {
		fields.AddText("cpu", said.String())
	}
	for _, bar := range bars {
		if frame.Features&bar.feature != 0 {
			fields.AddFlag(bar.key, true)
			said |= bar.feature
		}
	}
	fields.AddText("features", frame.Features.Beyond(said))
	fields.AddText("on_smash", e.symbols[frame.OnSmash])
	fields.AddInt("probe_size", frame.ProbeSize)
	fields.AddFlag("compact", frame.Compact)
	fields.AddFlag("landing_mark", frame.LandingMark)
	return fields
}

func (m *Machine) readRequests(frame *x86.Frame, fields minir.Fields) {
	frame.Features = m.features(fields)
	if name := fields.Get("on_smash"); name != nil {
		frame.OnSmash = m.symbol(m.Name(name, "on_smash"))
	}
	frame.ProbeSize = m.Int(fields.Get("probe_size"), "probe_size", 0, math.MaxInt64)
	frame.Compact = m.Flag(fields.Get("compact"), "compact")
	frame.LandingMark = m.Flag(fields.Get("landing_mark"), "landing_mark")
}

// features are those of the function whose frame has these fields.
func (m *Machine) features(fields minir.Fields) cpu.Features {
	features := m.CPU
	if name := fields.Get("cpu"); name != nil {
		var err error
		if features, err = cpu.Parse(m.Text(name, "cpu")); err != nil {
			m.Failf(name.Pos, "%v", err)
		}
	}
	for _, bar := range bars {
		if m.Flag(fields.Get(bar.key), bar.key) {
			features |= bar.feature
		}
	}
	if list := fields.Get("features"); list != nil {
		features = features.With(cpu.ParseList(m.Text(list, "features")))
	}
	return features
}

// widest is the least CPU that runs all the document's functions.
func (m *Machine) widest() cpu.Features {
	widest := m.CPU
	for _, fn := range m.doc.Functions {
		widest |= m.features(m.Fields(fn.Extra.Get(frameKey), frameKey)) &^ cpu.Bars
	}
	return widest
}
