package bench

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"pablo/internal/base/sysmem"
)

func (m Machine) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %d cores, %s; %s", m.Processor, m.Cores, m.Level, m.Clang), "; ")
}

// Table is the report as plain text.
func (r *Report) Table() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(first, second string, cell func(Measure) string) {
		fmt.Fprintf(w, "%s\t%s", first, second)
		for _, m := range measures {
			fmt.Fprintf(w, "\t%s", cell(m))
		}
		fmt.Fprintln(w)
	}
	heading := func(m Measure) string { return string(m) }

	fmt.Fprintf(w, "%v\nA ratio is the peer's figure over ours: above 1, we are ahead.\n", r.Machine)
	fmt.Fprint(w, "All may use every core, unless a row says otherwise.\n\n")
	fmt.Fprintln(w, "Medians, with the range of the rounds' ratios:")
	row("program", "contender", heading)
	for _, c := range r.Cases {
		title := c.title()
		for _, e := range c.Entries {
			row(title, e.Name, func(m Measure) string { return figure(e, m) + c.ratioText(e, m) })
			title = ""
		}
	}
	fmt.Fprintln(w, "\nGeometric means of the ratios, with the range of the programs':")
	row("group", "peer", heading)
	for _, s := range r.Summary {
		row(fmt.Sprintf("%s (%d)", s.Group, s.Programs), s.Peer, func(m Measure) string { return s.Ratios[m].String() })
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, "note:", note)
	}
	for _, failure := range r.Failures {
		fmt.Fprintln(w, "FAILED:", failure)
	}
	w.Flush()
	return text.String()
}

func figure(e *Entry, m Measure) string {
	samples := e.samples(m)
	if len(samples) == 0 {
		return "-"
	}
	v := median(samples)
	if m == CodeSize || m == CompileMemory || m == RunMemory {
		return sysmem.Format(int64(v))
	}
	units := []string{"s", "ms", "µs", "ns"}
	for ; v < 1 && len(units) > 1; v *= 1000 {
		units = units[1:]
	}
	return digits(v) + " " + units[0]
}

// digits rounds to about three, without an exponent.
func digits(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

func (c *Case) ratioText(peer *Entry, m Measure) string {
	for _, comparison := range c.Comparisons {
		if ratio, ok := comparison.Ratios[m]; ok && comparison.Peer == peer.Name {
			return " = " + ratio.String()
		}
	}
	return ""
}

func (r Ratio) String() string {
	switch {
	case r.Value == 0:
		return "-"
	case r.Low == r.High:
		return digits(r.Value) + "x"
	}
	return fmt.Sprintf("%sx (%s-%s)", digits(r.Value), digits(r.Low), digits(r.High))
}
