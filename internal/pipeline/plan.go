package pipeline

import (
	"cmp"
	"fmt"
	"runtime/debug"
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

// plan gives the stages, with the plugins, up to StopAfter and the plugins that follow it.
func (o *Options) plan() ([stageCount]stage, error) {
	plan := stages
	for _, name := range o.Disable {
		if _, _, err := find(name, "optional pass", func(p *pass) bool { return p.level > 0 }); err != nil {
			return plan, err
		}
	}
	if o.StopAfter != "" {
		s, i, err := find(o.StopAfter, "pass", func(*pass) bool { return true })
		if err != nil {
			return plan, err
		}
		plan[s] = plan[s][:i+1]
		clear(plan[s+1:])
		if s == simplifying { // a callee is inlined only once it has been through all of this stage
			plan[s] = slices.Clone(stages[s])
			for later := i + 1; later < len(plan[s]); later++ {
				plan[s][later].unseen = true
			}
		}
	}
	if len(o.Plugins) == 0 {
		return plan, nil
	}
	followers := map[string][]pass{}
	for _, plugin := range o.Plugins {
		leader, err := plugin.leader()
		if err != nil {
			return plan, err
		}
		row := pass{name: plugin.Name, needs: oneChain, ends: noMarkers | noQueries, run: plugin.run}
		followers[leader.name] = append(followers[leader.name], row)
	}
	for s, ours := range plan {
		plan[s] = nil
		for _, row := range ours {
			plan[s] = append(plan[s], row)
			for _, follower := range followers[row.name] {
				follower.unseen = row.unseen
				plan[s] = append(plan[s], follower)
			}
		}
	}
	return plan, nil
}

// leader is the pass of ours that a plugin follows.
func (p *Plugin) leader() (*pass, error) {
	// What follows "ssi" has sigmas, and what follows "optimize" must stay legal.
	takesPlugins := func(it *pass) bool { return it.name != "ssi" && !follows(it.name, "optimize") }
	s, i, err := find(p.After, "pass over graphs", takesPlugins)
	switch {
	case err == nil:
		return &stages[s][i], nil
	case slices.ContainsFunc(Passes(), func(it PassInfo) bool { return it.Name == p.After }):
		return nil, fmt.Errorf("pass %q cannot follow %q: it must come after a pass up to \"optimize\", "+
			"other than \"ssi\"", p.Name, p.After)
	}
	return nil, err
}

func named(name string) *pass {
	s, i, _ := find(name, "pass", func(p *pass) bool { return p.name == name })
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
func find(name, kind string, isOfKind func(*pass) bool) (stage, index int, err error) {
	var names []string
	for s := range stages {
		for i := range stages[s] {
			if p := &stages[s][i]; isOfKind(p) && p.name == name {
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
	if err := p.call(w); err != nil {
		return refusal{fmt.Errorf("pass %s on function %q: %w", p.Name, w.name(), err)}
	}
	w.straight = false
	fillPositions(w.fn.Graph, firstNew)
	return nil
}

// call turns a panic into an error of the plugin's own, with the stack that its author needs.
func (p Plugin) call(w *worker) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			w.abandonTools()
		}
	}()
	return p.Run(&w.fn.Function)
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
	isOptional := p.level > 0 // a plugin is not, whatever its name
	isOff := isOptional && slices.Contains(o.Disable, p.name) || p.with != "" && slices.Contains(o.Disable, p.with)
	// A plugin is promised memory in one chain.
	seesSlices := func(plugin Plugin) bool { return follows(plugin.After, "frame") }
	splitsMemory := isOptional && p.name == "slices"
	return o.Level >= p.level && !isOff && (!splitsMemory || !slices.ContainsFunc(o.Plugins, seesSlices))
}

func (o *Options) numbersValues() bool { return o.Level > 0 && !slices.Contains(o.Disable, "gvn") }
