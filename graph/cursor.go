package graph

// Cursor is a point in a function: the control and memory that the next effect takes.
// Its methods append operations and move it past them.
type Cursor struct {
	*Graph
	Control Node
	Memory  Node
}

// Load reads a value.
func (c *Cursor) Load(t Type, address Node, a Access) Node {
	return c.Make(Load, t, int64(a), c.Control, c.Memory, address)
}

// Store writes a value.
func (c *Cursor) Store(address, value Node, a Access) Node {
	return c.Write(Store, a, address, value)
}

// Write appends a Store, MemCopy or MemSet, given its inputs after memory.
func (c *Cursor) Write(op Op, a Access, operands ...Node) Node {
	c.Memory = c.effect(op, Memory, int64(a), operands)
	return c.Memory
}

// Effect appends an effect of several results, given its inputs after memory.
// It returns the value, or None if result is Void.
func (c *Cursor) Effect(op Op, result Type, aux int64, operands ...Node) Node {
	n := c.effect(op, Tuple, aux, operands)
	c.Memory = c.Add(Proj, Memory, ProjMemory, n)
	if result == Void {
		return None
	}
	return c.Add(Proj, result, ProjValue, n)
}

// Call appends a call. Its results are the Projs of the returned node from ProjValue on.
func (c *Cursor) Call(site CallSite, callee Node, args ...Node) Node {
	c.Calls = append(c.Calls, site)
	n := c.Add(Call, Tuple, int64(len(c.Calls)-1), c.Control, c.Memory, callee)
	c.AppendInputs(n, args...)
	c.Control = c.Add(Proj, Control, ProjControl, n)
	c.Memory = c.Add(Proj, Memory, ProjMemory, n)
	return n
}

// Return leaves the function. A graph may have many Returns.
func (c *Cursor) Return(results ...Node) Node { return c.effect(Return, Void, 0, results) }

// Halt ends a path that is never taken or, if trap is set, one that stops the program.
func (c *Cursor) Halt(trap bool) Node { return c.effect(Halt, Void, -boolBits(trap), nil) }

// ZeroDivisor is the Aux of a Halt that must fault as a division by zero does.
const ZeroDivisor = 2

func (c *Cursor) effect(op Op, t Type, aux int64, operands []Node) Node {
	n := c.Add(op, t, aux, c.Control, c.Memory)
	c.AppendInputs(n, operands...)
	return n
}
