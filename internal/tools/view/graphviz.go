package view

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"pablo/internal/base/diag"
)

// Graphviz takes about a second on a few hundred nodes, and nobody can read more.
const (
	mostPictureNodes = 250
	mostPageNodes    = 4000
)

// patience is how long Graphviz may take on a graph. A busy machine needs several times what an idle one does.
func (o pictureOrder) patience() time.Duration {
	const least, nodesPerSecond = 5, 25
	return time.Duration(least+len(o.stage.nodes)/nodesPerSecond) * time.Second
}

// A gallery is the graphs that are yet to be drawn.
type gallery struct {
	orders []pictureOrder
	nodes  int
}

type pictureOrder struct {
	history *history
	column  *column
	stage   *Stage
}

func (g *gallery) order(h *history, c *column, s *Stage) {
	switch size := len(s.nodes); {
	case size > mostPictureNodes:
		c.NoPicture = fmt.Sprintf("The graph has over %d nodes. Use --emit dot with --focus.", mostPictureNodes)
	case g.nodes+size > mostPageNodes:
		c.NoPicture = "The page has no room for more pictures. Use --func, or --emit dot."
	default:
		g.nodes, g.orders = g.nodes+size, append(g.orders, pictureOrder{h, c, s})
	}
}

// draw runs Graphviz once for all columns of some functions. That it is not installed is no error.
func (g *gallery) draw(functions []*history) error {
	orders := slices.DeleteFunc(g.orders, func(o pictureOrder) bool { return !slices.Contains(functions, o.history) })
	if len(orders) == 0 {
		return nil
	}
	// If one is too much for it, the smaller ones are done by then.
	slices.SortStableFunc(orders, func(a, b pictureOrder) int { return len(a.stage.nodes) - len(b.stage.nodes) })
	pictures, err := runGraphviz(orders)
	if err == nil && len(pictures) < len(orders) {
		err = fmt.Errorf("dot drew only %d of %d", len(pictures), len(orders))
	}
	for i, o := range orders {
		if i < len(pictures) {
			o.column.Picture = pictures[i]
		} else {
			o.column.NoPicture = "Pictures need Graphviz: " + err.Error()
		}
	}
	if errors.Is(err, exec.ErrNotFound) || len(pictures) >= len(orders) {
		return nil
	}
	return err
}

// runGraphviz returns the SVG of each graph up to the first that fails.
func runGraphviz(orders []pictureOrder) ([]string, error) {
	var graphs bytes.Buffer
	for _, o := range orders {
		graphs.WriteString(drawStages([]*Stage{o.stage}, true))
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	out := pictureWriter{orders: orders, watchdog: time.AfterFunc(orders[0].patience(), cancel)}
	defer out.watchdog.Stop()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, "dot", "-Tsvg")
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &graphs, &out, &complaints, time.Second
	err := cmd.Run()
	if _, failed := errors.AsType[*exec.ExitError](err); ctx.Err() != nil {
		err = fmt.Errorf("dot took over %v on one graph", out.next().patience())
	} else if failed {
		first, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n")
		err = fmt.Errorf("dot failed: %s", cmp.Or(diag.Printable(first), err.Error()))
	}
	return out.pictures, err
}

// A pictureWriter cuts Graphviz's output into pictures, and gives it more time for each.
type pictureWriter struct {
	orders   []pictureOrder
	pictures []string
	rest     []byte
	watchdog *time.Timer
}

func (w *pictureWriter) next() pictureOrder { return w.orders[min(len(w.pictures), len(w.orders)-1)] }

func (w *pictureWriter) Write(data []byte) (int, error) {
	const start, end = "<svg", "</svg>"
	w.rest = append(w.rest, data...)
	for {
		document, after, isComplete := bytes.Cut(w.rest, []byte(end))
		if !isComplete {
			return len(data), nil
		}
		_, svg, _ := bytes.Cut(document, []byte(start))
		w.pictures, w.rest = append(w.pictures, start+string(svg)+end), after
		w.watchdog.Reset(w.next().patience())
	}
}
