package view

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// Graphviz takes seconds on a few hundred nodes, and nobody can read more.
const (
	mostPictureNodes = 250
	mostPageNodes    = 4000
	graphvizTimeout  = time.Minute
)

// pendingPicture is a column's graph, yet to be drawn.
type pendingPicture struct {
	history *history
	column  int
	stage   *Stage
}

func (p *Page) wantPicture(h *history, s *Stage) {
	if len(s.nodes) <= mostPictureNodes && p.pictureNodes+len(s.nodes) <= mostPageNodes {
		p.pictureNodes += len(s.nodes)
		p.pictures = append(p.pictures, pendingPicture{h, len(h.Columns) - 1, s})
	}
}

// drawPictures runs Graphviz once for all columns. Those that it does not draw stay without.
func (p *Page) drawPictures() {
	var graphs strings.Builder
	for _, pending := range p.pictures {
		graphs.WriteString(Dot([]*Stage{pending.stage}))
	}
	ctx, cancel := context.WithTimeout(context.Background(), graphvizTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "dot", "-Tsvg")
	cmd.Stdin = strings.NewReader(graphs.String())
	out, _ := cmd.Output()
	rest := string(out)
	for _, pending := range p.pictures {
		svg, after, complete := strings.Cut(rest, "</svg>")
		_, svg, _ = strings.Cut(svg, "<svg")
		if !complete {
			return
		}
		pending.history.Columns[pending.column].Picture, rest = "<svg"+svg+"</svg>", after
	}
}
