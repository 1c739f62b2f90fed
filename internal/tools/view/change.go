package view

import (
	"cmp"
	"slices"
	"strings"

	"pablo/graph"
)

// A change is what one pass did to a function. It fills in the pass's column and adds to the lineage.
//
// Where a pass replaces a node, the journal has the answer. But many copy a node, or build it anew, and leave the
// old one to die. Positions tie those together.
type change struct {
	*history
	*column
	*journal
	before, after []*node
	was, is       map[int32]*node   // by key
	fates         map[*node]*fate   // of the nodes that the pass made others from
	leadsTo       map[*node][]int32 // the keys of all the fates of each
}

// A fate is the nodes that were made from some others.
type fate struct {
	key      int32
	rule     string
	heirs    []*node
	absorbed bool // they were made from its users, and do its work along with theirs
}

func byKey(nodes []*node) map[int32]*node {
	keyed := make(map[int32]*node, len(nodes))
	for _, v := range nodes {
		keyed[v.key] = v
	}
	return keyed
}

func (c *change) explain() {
	c.was, c.is = byKey(c.before), byKey(c.after)
	c.fates, c.leadsTo = map[*node]*fate{}, map[*node][]int32{}
	c.credit()
	for n := range graph.Node(c.g.Len()) {
		if r := c.removals[n]; r.livesOn {
			c.tie(c.key(n), c.key(r.successor.id))
		}
	}
	if c.before != nil {
		c.findHeirs()
		c.findAbsorbed()
		c.listRemoved()
	}
	c.listOmitted()
}

// kin are nodes of one position and, if trait is set, of one name or operation.
type kin struct {
	source graph.Position
	trait  string
}

func (v *node) trait() string { return cmp.Or(v.name, v.op.String()) }

// A lineUse is what a position stands for. The inliner gives each call a new position that stands for the same.
type lineUse struct {
	line int32
	call graph.Position
}

func (c *change) useOf(p graph.Position) lineUse {
	line, call := c.g.LineAndCall(p)
	return lineUse{line, call}
}

// findHeirs has each new node descend from its closest kin, or else from the call that was inlined for it.
func (c *change) findHeirs() {
	families, fates, calls := map[kin][]*node{}, map[kin]*fate{}, map[lineUse]graph.Position{}
	for _, v := range c.before {
		if v.op.IsEffect() && !c.isOfOldGraph(v) {
			calls[c.useOf(v.source)] = v.source
		}
		for _, k := range []kin{{v.source, ""}, {v.source, v.trait()}} {
			families[k] = append(families[k], v)
		}
	}
	c.Added = map[int32]string{}
	for _, v := range c.after {
		if old := c.was[v.key]; old != nil {
			if old.text() != v.text() {
				c.Changed = append(c.Changed, v.key)
			}
			continue
		}
		c.Added[v.key] = c.makers[v.id]
		k := kin{v.source, v.trait()}
		if families[k] == nil {
			k.trait = ""
		}
		for families[k] == nil && k.source != 0 {
			call := c.useOf(k.source).call
			k.source = cmp.Or(calls[c.useOf(call)], call)
		}
		if k.source == 0 {
			continue
		}
		if fates[k] == nil {
			fates[k] = &fate{key: c.newKey(), rule: c.makers[v.id]}
			for _, parent := range families[k] {
				c.tie(parent.key, fates[k].key)
				c.leadsTo[parent] = append(c.leadsTo[parent], fates[k].key)
				if c.fates[parent] == nil || k.trait != "" {
					c.fates[parent] = fates[k]
				}
			}
		}
		c.tie(fates[k].key, v.key)
		fates[k].heirs = append(fates[k].heirs, v)
	}
}

func (c *change) isGone(v *node) bool { return c.is[v.key] == nil }

// isOfOldGraph reports whether the pass has built a new graph in place of v's.
func (c *change) isOfOldGraph(v *node) bool { return v.key < c.base }

func (c *change) removalOf(v *node) removal {
	if c.isOfOldGraph(v) {
		return removal{}
	}
	return c.removals[v.id]
}

// findAbsorbed has a node that went with no heir share those of its nearest user that has some,
// as a product does with the sum that it is fused into.
func (c *change) findAbsorbed() {
	var queue []*node
	for _, v := range c.before {
		if r := c.removalOf(v); r.livesOn && c.was[c.key(r.successor.id)] == nil {
			c.fates[v] = &fate{rule: r.rule, heirs: []*node{c.current(r.successor)}}
			c.leadsTo[v] = append(c.leadsTo[v], c.key(r.successor.id))
		} else if r.successor != nil {
			delete(c.fates, v)
		}
		if c.isGone(v) && c.fates[v] != nil && v.op != graph.Return {
			queue = append(queue, v)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		user := queue[0]
		shared := *c.fates[user]
		shared.absorbed = true
		for _, in := range user.inputs {
			if in == nil || in.isConstant() || !c.isGone(in) || c.fates[in] != nil || c.removalOf(in).successor != nil {
				continue
			}
			if in.flow == dataFlow || in.flow == controlFlow && c.isOfOldGraph(in) {
				for _, key := range c.leadsTo[user] {
					c.tie(in.key, key)
				}
				c.fates[in], c.leadsTo[in], queue = &shared, c.leadsTo[user], append(queue, in)
			}
		}
	}
}

// current is the node that stands for v after the pass, if any does, and otherwise v.
func (c *change) current(v *node) *node { return cmp.Or(c.is[c.key(c.g.Current(v.id))], v) }

func (c *change) listRemoved() {
	// A copy may have been improved since. The rule that counts is the first to make a node at its position.
	firstMaker := map[graph.Position]string{}
	for n := graph.Node(c.g.Len()) - 1; n >= c.firstNew; n-- {
		firstMaker[c.g.PositionOf(n)] = c.makers[n]
	}
	delete(firstMaker, 0)
	for _, v := range c.before {
		if !c.isGone(v) {
			continue
		}
		removed, r, f := v.row(), c.removalOf(v), c.fates[v]
		switch maker := firstMaker[v.source]; {
		case r.successor != nil:
			removed.Why = c.reason(r)
		case f != nil && f.absorbed:
			removed.Why = cmp.Or(f.rule, "built anew") + " → part of " + listLabels(f.heirs)
		case f != nil:
			removed.Why = cmp.Or(maker, f.rule, "built anew") + " → " + listLabels(f.heirs)
		case c.isOfOldGraph(v):
			removed.Why = "the new graph has no need of it"
		default:
			removed.Why = inTurn(maker, cmp.Or(r.rule, unused))
		}
		c.Removed = append(c.Removed, c.intern(removed))
	}
}

const unused = "dead code"

// reason words a removal. It follows successors that no column shows.
func (c *change) reason(r removal) string {
	const longestChain = 8
	rules := []string{cmp.Or(r.rule, c.Title)}
	for r.successor != nil && !r.successor.isConstant() && c.was[c.key(r.successor.id)] == nil {
		next, isRemoved := c.removals[r.successor.id]
		if !isRemoved || len(rules) == longestChain {
			return inTurn(rules...) + " → " + c.current(r.successor).label()
		}
		r, rules = next, append(rules, next.rule)
	}
	if r.successor == nil {
		return inTurn(rules...)
	}
	return inTurn(rules...) + " → " + r.successor.label()
}

func inTurn(rules ...string) string {
	rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == "" })
	return strings.Join(slices.Compact(rules), ", then ")
}

func listLabels(nodes []*node) string {
	const most = 4
	var labels []string
	for _, v := range nodes[:min(len(nodes), most)] {
		labels = append(labels, v.label())
	}
	if len(nodes) > most {
		labels = append(labels, "…")
	}
	return strings.Join(labels, ", ")
}

// listOmitted explains what never reaches a column: all that the reader drops, and of a later pass's
// scraps those whose line would otherwise go unexplained.
func (c *change) listOmitted() {
	all := slices.Clone(c.fleeting)
	for n := c.firstNew; int(n) < c.g.Len(); n++ {
		if c.g.Op(n) != graph.Dead && c.is[c.key(n)] == nil {
			all = append(all, fleeting{copyWithInputs(c.g, n), removal{rule: unused}, c.g.LineOf(n), false})
		}
	}
	all = slices.DeleteFunc(all, func(f fleeting) bool { return f.node != nil && f.isConstant() })
	isExplained := map[int32]bool{}
	for _, v := range slices.Concat(c.before, c.after) {
		isExplained[v.line] = true
	}
	// Of each line, the nodes come first. The reader's word counts only if there are none.
	slices.SortStableFunc(all, func(a, b fleeting) int { return cmp.Or(cmp.Compare(a.line, b.line), a.rank()-b.rank()) })
	for _, f := range all {
		if f.line == 0 || isExplained[f.line] && (c.before != nil || f.node == nil) {
			continue
		}
		omitted := row{Line: f.line, Why: c.reason(f.removal)}
		switch {
		case f.node == nil:
			omitted.Key, omitted.Text = c.newKey(), strings.TrimSpace(c.input.line(int(f.line)))
			omitted.Look = "alias"
		case f.isFolded:
			omitted.Key, omitted.Text = c.newKey(), f.expression()
		default:
			omitted.Key, omitted.Text = c.key(f.id), f.text()
		}
		if f.isFolded && f.livesOn {
			c.tie(omitted.Key, c.key(f.successor.id))
		}
		c.Omitted, isExplained[f.line] = append(c.Omitted, c.intern(omitted)), true
	}
}

func (f fleeting) rank() int {
	if f.node == nil {
		return 1
	}
	return 0
}
