package bench

import (
	"fmt"
	"html"
	"math"
	"strings"
)

const (
	chartWidth = 860
	plotLeft   = 310
	plotRight  = 760
	rowHeight  = 22
)

// chart draws ratios as bars from 1, on a logarithmic scale.
type chart struct {
	strings.Builder
	y int
}

func (c *chart) text(x float64, anchor, style, content string) {
	c.line(`<text x="%.1f" y="%d" text-anchor="%s"%s>%s</text>`, x, c.y+15, anchor, style, html.EscapeString(content))
}

func (c *chart) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

const (
	bold = ` font-weight="bold" font-size="15"`
	grey = ` fill="#667"`
)

// Chart is the summary's times as an SVG picture.
func (r *Report) Chart() string {
	c := chart{y: 10}
	c.panel("Run time: how many times as fast as each peer", r.Summary, RunTime)
	c.panel("Compile time: how many times as fast as each peer", r.Summary, CompileTime)
	c.text(16, "start", grey, "Bars are geometric means, and lines span the programs.")
	c.y += rowHeight
	c.text(16, "start", grey, r.Machine.String())
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, chartWidth, c.y+rowHeight+10, c.String())
}

func (c *chart) panel(title string, summary []Summary, m Measure) {
	var rows []Summary
	low, high := -1.0, 1.0 // powers of two
	for _, s := range summary {
		if ratio, ok := s.Ratios[m]; ok {
			rows = append(rows, s)
			low, high = min(low, math.Floor(math.Log2(ratio.Low))), max(high, math.Ceil(math.Log2(ratio.High)))
		}
	}
	if len(rows) == 0 {
		return
	}
	x := func(ratio float64) float64 { return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-low)/(high-low) }
	c.text(16, "start", bold, title)
	c.y += rowHeight + 4
	for power := low; power <= high; power++ {
		ratio, stroke := math.Exp2(power), "#e2e2e8"
		if power == 0 {
			stroke = "#667"
		}
		c.text(x(ratio), "middle", grey+` font-size="11"`, fmt.Sprintf("%.5g", ratio))
		c.line(`<path d="M%.1f %dv%d" stroke="%s"/>`, x(ratio), c.y+rowHeight, len(rows)*rowHeight, stroke)
	}
	for _, s := range rows {
		c.y += rowHeight
		ratio, colour := s.Ratios[m], "#3b7dd8"
		if ratio.Value < 1 {
			colour = "#e08a3c"
		}
		c.text(plotLeft-12, "end", "", s.Group+": "+s.Peer)
		c.line(`<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="14"/>`, x(1), c.y+11, x(ratio.Value), colour)
		c.line(`<path d="M%.1f %dv8m0 -4H%.1fm0 -4v8" stroke="#223" fill="none"/>`, x(ratio.Low), c.y+7, x(ratio.High))
		c.text(chartWidth-24, "end", "", digits(ratio.Value)+"×")
	}
	c.y += 2 * rowHeight
}
