package dwarf

import "pablo/internal/obj"

// The kinds of entry in the lists of DWARF 5.
const (
	endOfList       = 0
	offsetPair      = 4
	baseOfRanges    = 5
	baseOfLocations = 6
	startAndLength  = 7
)

// list writes ranges or locations, as offsets from the start of a function. If the linker drops that,
// it has one address to cross out.
type list struct {
	*format
	*buffer
	function obj.SymbolID
	start    int32
}

func (w *writer) openList(section sectionID) list {
	b := &w.sections[section]
	if w.version >= 5 && b.size() == 0 {
		b.open(5)
		b.put(addressSize, 0)
		b.long(0) // there is no table of offsets
	}
	return list{format: &w.format, buffer: b, start: b.size()}
}

func (w *writer) closeLists() {
	for _, section := range [...]sectionID{rangeSection, locationSection} {
		if b := &w.sections[section]; w.version >= 5 && b.size() > 0 {
			w.close(b, extent{})
		}
	}
}

// enter starts the entries of a function.
func (l *list) enter(function obj.SymbolID, kind byte) {
	if l.function = function; l.version < 5 {
		l.quad(-1)
	} else {
		l.put(kind)
	}
	l.address(function, 0)
}

func (l *list) stretch(s stretch) {
	l.reserve(64)
	kind := obj.Distance64
	if l.version >= 5 {
		kind = obj.DistanceLEB
		l.put(offsetPair)
	}
	l.distance(l.buffer, kind, l.function, stretch{0, s.from})
	l.distance(l.buffer, kind, l.function, stretch{0, s.to})
}

func (l *list) wholeFunction(function obj.SymbolID) {
	if l.version < 5 {
		l.enter(function, baseOfRanges)
		l.stretch(l.whole(function))
		return
	}
	l.put(startAndLength)
	l.address(function, 0)
	l.distance(l.buffer, obj.DistanceLEB, function, l.whole(function))
}

func (l *list) end() {
	if l.version < 5 {
		l.quad(0)
		l.quad(0)
	} else {
		l.put(endOfList)
	}
}

// writeAddresses lists the functions of the unit that starts at an offset, for tools that read no unit unasked.
func (w *writer) writeAddresses(unit int32, functions []obj.SymbolID) {
	b := &w.sections[addressSection]
	table := b.open(2)
	b.offset(infoSection, unit)
	b.put(addressSize, 0, 0, 0, 0, 0) // no segments, and padding to the size of an entry
	for _, function := range functions {
		b.address(function, 0)
		w.distance(b, obj.Distance64, function, w.whole(function))
	}
	b.quad(0)
	b.quad(0)
	w.close(b, table)
}
