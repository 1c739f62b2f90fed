package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pablo/graph"
)

// Plugin is a caller's own pass over graphs. It runs at every level, right after the place of one of ours.
type Plugin struct {
	Name, After string
	Imports     []string
	Run         func(*graph.Function) error
}

// PassInfo describes a pass.
type PassInfo struct {
	Name  string
	Level int // the lowest -O level that runs it; at 0 it cannot be turned off
}

// Passes lists our passes in order.
func Passes() (list []PassInfo) {
	for _, p := range slices.Concat(stages[:]...) {
		list = append(list, PassInfo{p.name, p.level})
	}
	return list
}

// Check refuses the names of passes that do not exist, or that cannot be used as they are asked to be.
func (o *Options) Check() error {
	_, err := o.plan()
	return err
}

// plan gives the stages, with the plugins, up to StopAfter.
func (o *Options) plan() ([stageCount]stage, error) {
	plan := stages
	for _, plugin := range slices.Backward(o.Plugins) {
		// What follows "ssi" has sigmas, and what follows "optimize" must stay legal.
		takesPlugins := func(p *pass) bool { return p.name != "ssi" && !follows(p.name, "optimize") }
		s, i, err := find(&plan, plugin.After, "pass over graphs", takesPlugins)
		if err != nil {
			if slices.ContainsFunc(Passes(), func(p PassInfo) bool { return p.Name == plugin.After }) {
				err = fmt.Errorf("pass %q cannot follow %q: it must come after a pass up to \"optimize\", "+
					"other than \"ssi\"", plugin.Name, plugin.After)
			}
			return plan, err
		}
		row := pass{name: plugin.Name, needs: oneChain, ends: noMarkers | noQueries, run: plugin.run}
		plan[s] = slices.Insert(slices.Clone(plan[s]), i+1, row)
	}
	for _, name := range o.Disable {
		if _, _, err := find(&plan, name, "optional pass", func(p *pass) bool { return p.level > 0 }); err != nil {
			return plan, err
		}
	}
	if o.StopAfter == "" {
		return plan, nil
	}
	s, i, err := find(&plan, o.StopAfter, "pass", func(*pass) bool { return true })
	plan[s] = plan[s][:i+1]
	clear(plan[s+1:])
	return plan, err
}

func named(name string) *pass {
	s, i, _ := find(&stages, name, "pass", func(p *pass) bool { return p.name == name })
	return &stages[s][i]
}

// follows reports whether a pass comes after another of the last stage.
func follows(name, other string) bool {
	position := func(name string) int {
		return slices.IndexFunc(stages[finishing], func(p pass) bool { return p.name == name })
	}
	return position(name) > position(other)
}

// find looks for a pass among those of a kind.
func find(plan *[stageCount]stage, name, kind string, isOfKind func(*pass) bool) (stage, index int, err error) {
	var names []string
	for s := range plan {
		for i := range plan[s] {
			if p := &plan[s][i]; isOfKind(p) && p.name == name {
				return s, i, nil
			} else if isOfKind(p) {
				names = append(names, p.name)
			}
		}
	}
	return 0, 0, fmt.Errorf("no %s is named %q: use one of %s", kind, name, strings.Join(names, ", "))
}

func (p Plugin) run(w *worker) error {
	firstNew := graph.Node(w.fn.Graph.Len())
	if err := p.Run(&w.fn.Function); err != nil {
		return refusal{fmt.Errorf("pass %s on function %q: %w", p.Name, w.name(), err)}
	}
	w.straight = false
	fillPositions(w.fn.Graph, firstNew)
	return nil
}

// fillPositions gives the nodes from first on that have no position that of a user, or of the function.
func fillPositions(g *graph.Graph, first graph.Node) {
	for n := graph.Node(g.Len() - 1); n >= first; n-- {
		if g.PositionOf(n) == 0 && g.Op(n) != graph.Const {
			var position graph.Position
			for user := range g.Uses(n) {
				position = cmp.Or(position, g.PositionOf(user))
			}
			g.SetPosition(n, cmp.Or(position, g.PositionOf(graph.StartNode)))
		}
	}
}

func (o *Options) enables(p *pass) bool {
	isOff := slices.Contains(o.Disable, p.name) || slices.Contains(o.Disable, cmp.Or(p.with, p.name))
	// A plugin is promised memory in one chain.
	seesSlices := func(plugin Plugin) bool { return follows(plugin.After, "frame") }
	return o.Level >= p.level && !isOff && (p.name != "slices" || !slices.ContainsFunc(o.Plugins, seesSlices))
}

func (o *Options) numbersValues() bool { return o.Level > 0 && !slices.Contains(o.Disable, "gvn") }
