package dwarf

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// The operations of a line program, and the shape of the special ones, which advance both the address and the line.
const (
	lineExtended    = 0
	lineAdvanceCode = 2
	lineAdvanceLine = 3
	lineSetFile     = 4
	lineSetColumn   = 5
	lineNegateStmt  = 6
	linePrologueEnd = 10

	lineEndSequence = 1
	lineSetAddress  = 2

	lineBase     = -5
	lineRange    = 14
	firstSpecial = 13
)

var operandCounts = [firstSpecial - 1]byte{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}

// The columns of the table of files.
const (
	columnPath      = 1
	columnDirectory = 2
	columnMD5       = 5
	columnSource    = 0x2001
)

// lineTable is the files and rows of a unit. Each function is a sequence, since the linker may drop or move it.
type lineTable struct {
	*writer
	directory string
	files     []metadata.File // by number, with their paths from the directory; 0 and 1 are the unit's own
	numbers   map[string]int32
	program   buffer
	// byDirectives leaves the table to the assembler, which can make only one.
	byDirectives bool
}

func newLineTable(w *writer, source metadata.File, byDirectives bool) *lineTable {
	t := &lineTable{writer: w, directory: source.Directory, numbers: map[string]int32{}, byDirectives: byDirectives}
	if t.files = append(t.files, source); byDirectives {
		w.result.Rows = map[obj.SymbolID][]obj.LineRow{}
	}
	t.numberOf(source)
	return t
}

func (t *lineTable) numberOf(f metadata.File) int32 {
	if !path.IsAbs(f.Name) && f.Directory != t.directory && f.Directory != "" {
		f.Name = f.Directory + "/" + f.Name
	}
	if f.Name == "" { // which would end the list
		f.Name = "<stdin>"
	}
	if t.numbers[f.Name] == 0 {
		t.numbers[f.Name], t.files = int32(len(t.files)), append(t.files, f)
	}
	return t.numbers[f.Name]
}

// rows is those of a function, as its instructions come.
type rows struct {
	list     []obj.LineRow
	lastLine uint32 // that was not zero
	lastFile int32
	inBody   bool
}

func (r *rows) start(file int32, line uint32) {
	*r = rows{list: append(r.list[:0], obj.LineRow{File: file, Line: line, IsStatement: true})}
}

// add makes a statement of each row that starts another line, so that a debugger stops there.
func (r *rows) add(row obj.LineRow, startsAnew bool) {
	last := &r.list[len(r.list)-1]
	if row.Line != 0 {
		row.IsStatement = row.Line != r.lastLine || row.File != r.lastFile || startsAnew
		row.EndsPrologue, r.inBody, r.lastLine, r.lastFile = !r.inBody, true, row.Line, row.File
	} else if row.Column, row.File = 0, last.File; !r.inBody {
		return
	}
	if row.IsStatement || row.Line != last.Line || row.Column != last.Column || row.File != last.File {
		r.list = append(r.list, row)
	}
}

// beginMoved starts the body with what is out of its turn. A breakpoint on the function stops there, at its own line.
func (r *rows) beginMoved(mark int32) {
	r.add(obj.LineRow{Mark: mark, File: r.list[0].File, Line: r.list[0].Line}, false)
}

// newLines yields each mark at which the line of the input changes. An epilogue is a part of the return that follows it.
func newLines(marks []obj.Mark) iter.Seq2[int32, *obj.Mark] {
	return func(yield func(int32, *obj.Mark) bool) {
		last := new(obj.Mark)
		for i, end := 0, len(marks)-1; i < end; i++ {
			start := i
			for marks[i].Kind == obj.InEpilogue && i+1 < end {
				i++
			}
			m := &marks[i]
			if m.Line == 0 || m.Kind == obj.InCallee || m.Line == last.Line && m.Call == last.Call && !changesTurn(last, m) {
				continue
			}
			if last = m; !yield(int32(start), m) {
				return
			}
		}
	}
}

// changesTurn reports whether a mark needs a row even if its place is that of the one before.
func changesTurn(last, m *obj.Mark) bool {
	return m.Turn == obj.JumpedTo || (m.Turn == obj.Moved) != (last.Turn == obj.Moved)
}

// ownRows are for a function that has no other source than the input.
func ownRows(marks []obj.Mark) []obj.LineRow {
	var r rows
	r.start(1, 0)
	for i, m := range newLines(marks) {
		if !r.inBody {
			r.list[0].Line = uint32(m.Line)
		}
		r.add(obj.LineRow{Mark: i, File: 1, Line: uint32(m.Line)}, m.Turn == obj.JumpedTo)
	}
	return r.list
}

// add may keep the rows.
func (t *lineTable) add(function obj.SymbolID, rows []obj.LineRow) {
	if t.byDirectives {
		t.result.Rows[function] = rows
		return
	}
	b, marks := &t.program, t.marks(function)
	b.reserve(8*len(rows) + 32)
	b.put(lineExtended, 1+addressSize, lineSetAddress)
	b.address(function, 0)
	last := obj.LineRow{File: 1, Line: 1, IsStatement: true}
	for _, row := range rows {
		b.setRegisters(&last, &row)
		lines := int64(row.Line) - int64(last.Line)
		if lines < lineBase || lines >= lineBase+lineRange {
			b.put(lineAdvanceLine)
			b.signed(lines)
			lines = 0
		}
		special := firstSpecial + lines - lineBase
		advanced := special + lineRange*int64(marks[row.Mark].Offset-marks[last.Mark].Offset)
		if t.forAssembler || advanced > 0xFF {
			t.advance(function, stretch{last.Mark, row.Mark})
			advanced = special
		}
		b.put(byte(advanced))
		last = row
	}
	t.advance(function, stretch{last.Mark, t.whole(function).to})
	b.put(lineExtended, 1, lineEndSequence)
}

func (t *lineTable) advance(function obj.SymbolID, s stretch) {
	t.program.put(lineAdvanceCode)
	t.distance(&t.program, obj.DistanceLEB, function, s)
}

func (b *buffer) setRegisters(last, row *obj.LineRow) {
	if row.File != last.File {
		b.put(lineSetFile)
		b.unsigned(uint64(row.File))
	}
	if row.Column != last.Column {
		b.put(lineSetColumn)
		b.unsigned(uint64(row.Column))
	}
	if row.IsStatement != last.IsStatement {
		b.put(lineNegateStmt)
	}
	if row.EndsPrologue {
		b.put(linePrologueEnd)
	}
}

// write must wait until every file has its number.
func (t *lineTable) write() {
	t.files[0] = t.files[1]
	if t.version < 5 || slices.ContainsFunc(t.files, func(f metadata.File) bool { return f.MD5 == "" }) {
		for i := range t.files {
			t.files[i].MD5 = ""
		}
	}
	if t.byDirectives {
		for _, f := range t.files {
			t.result.Files = append(t.result.Files, obj.SourceFile{Path: f.Name, MD5: f.MD5})
		}
		if t.version >= 5 {
			t.result.Directory = cmp.Or(t.directory, ".")
		}
		return
	}
	var header buffer
	header.put(1, 1, 1, lineBase&0xFF, lineRange, firstSpecial) // units of one byte and one operation; statements
	header.put(operandCounts[:]...)
	out := &t.sections[lineSection]
	table := out.open(t.version)
	if t.version >= 5 {
		out.put(addressSize, 0)
		t.writeFiles(&header)
	} else {
		t.writeOlderFiles(&header)
	}
	out.long(header.size())
	out.append(header.all())
	out.append(t.program.all())
	t.close(out, table)
}

func (t *lineTable) writeFiles(b *buffer) {
	b.put(1, columnPath, byte(formString), 1)
	b.text(t.directory)
	hasSums, hasSource := t.files[0].MD5 != "", t.files[0].Source != ""
	count := b.size()
	b.put(0)
	column := func(kind uint64, f form) {
		b.bytes[count]++
		b.unsigned(kind)
		b.put(byte(f))
	}
	column(columnPath, formString)
	column(columnDirectory, formByte)
	if hasSums {
		column(columnMD5, formSixteen)
	}
	if hasSource {
		column(columnSource, formString)
	}
	b.unsigned(uint64(len(t.files)))
	for _, f := range t.files {
		b.text(f.Name)
		b.put(0)
		if b.put([]byte(f.MD5)...); hasSource {
			b.text(f.Source)
		}
	}
}

func (t *lineTable) writeOlderFiles(b *buffer) {
	b.put(0) // no directory but the unit's
	for _, f := range t.files[1:] {
		b.text(f.Name)
		b.put(0, 0, 0) // its directory, time and size
	}
	b.put(0)
}
