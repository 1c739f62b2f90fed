package mir

// Reg indexes RegisterFile.Registers. Zero is none.
type Reg uint16

// Class indexes RegisterFile.Classes. Zero is none.
type Class uint8

// Register is a machine register. Two registers overlap if they share a part at any depth.
type Register struct {
	Name  string
	Parts []Reg // the smaller registers that it contains
}

// RegisterClass is a set of registers that can stand in for each other.
type RegisterClass struct {
	Name      string
	Registers []Reg // in order of preference
}

// RegisterFile describes a target's registers. It is not changed once in use.
type RegisterFile struct {
	Registers []Register      // entry 0 is unused
	Classes   []RegisterClass // entry 0 is unused
	Clobbers  [][]Reg         // sets that one instruction destroys, as a call does
}
