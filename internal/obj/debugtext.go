package obj

// Debug information as assembly: .loc directives and labels within the code, and data that refers to those labels.

import (
	"fmt"
	"path"
	"slices"
	"strconv"
)

// debugLabels is what the fields of the debug sections refer to.
type debugLabels struct {
	marks       map[SymbolID][]bool
	offsets     [][]int32 // by section, in order
	isStatement bool      // what the assembler takes the next row to be
}

func (l *layout) findDebugLabels() debugLabels {
	labels := debugLabels{marks: map[SymbolID][]bool{}, offsets: make([][]int32, len(l.debug.Sections)), isStatement: true}
	for i, sec := range l.debug.Sections {
		for _, f := range sec.Fields {
			switch f.Kind {
			case DataAddress, ThreadOffset:
			case SectionOffset:
				labels.offsets[f.Section] = append(labels.offsets[f.Section], f.To)
			case Length:
				labels.offsets[i] = append(labels.offsets[i], f.To)
			default:
				marks := labels.marks[f.Symbol]
				if marks == nil {
					marks = make([]bool, len(l.Symbols[f.Symbol].Code.Places.Marks))
					labels.marks[f.Symbol] = marks
				}
				marks[f.From], marks[f.To] = true, true
			}
		}
	}
	for i, offsets := range labels.offsets {
		slices.Sort(offsets)
		labels.offsets[i] = slices.Compact(offsets)
	}
	return labels
}

func appendNumbered(b []byte, prefix string, major, minor int32) []byte {
	b = strconv.AppendInt(append(b, prefix...), int64(major), 10)
	return strconv.AppendInt(append(b, '.'), int64(minor), 10)
}

func appendMarkLabel(b []byte, function SymbolID, mark int32) []byte {
	return appendNumbered(b, ".Lmark", int32(function), mark)
}

func appendOffsetLabel(b []byte, section uint8, offset int32) []byte {
	return appendNumbered(b, ".Ldebug", int32(section), offset)
}

// sourceFiles numbers the files for .loc.
func (w *assemblyWriter) sourceFiles() {
	for number, file := range w.debug.Files {
		b := append(strconv.AppendInt(w.begin(".file"), int64(number), 10), ' ')
		if number == 0 {
			if w.debug.Directory == "" {
				continue
			}
			b = append(appendString(b, []byte(w.debug.Directory)), ' ')
			// File 1 is the same, and clang's assembler would leave it without a number if it were spelled alike.
			folder, name := path.Split(file.Path)
			file.Path = folder + "./" + name
		}
		if b = appendString(b, []byte(file.Path)); file.MD5 != "" {
			b = fmt.Appendf(b, " md5 %#x", file.MD5)
		}
		w.end(b)
	}
}

// markedAssembly is a function's Code.Assembly with its labels and rows.
func (w *assemblyWriter) markedAssembly(id SymbolID) []byte {
	code, labelled, rows := w.Symbols[id].Code, w.debugLabels.marks[id], w.debug.Rows[id]
	if labelled == nil {
		return code.Assembly
	}
	b, copied := make([]byte, 0, 2*len(code.Assembly)), int32(0)
	for i, mark := range code.Places.Marks {
		if b, copied = append(b, code.Assembly[copied:mark.Text]...), mark.Text; labelled[i] {
			if b = appendMarkLabel(b, id, int32(i)); mark.Kind == InCallee {
				b = append(b, " = .-1\n"...)
			} else {
				b = append(b, ":\n"...)
			}
		}
		for ; len(rows) > 0 && int(rows[0].Mark) == i; rows = rows[1:] {
			b = w.appendRow(b, rows[0])
		}
	}
	return append(b, code.Assembly[copied:]...)
}

func (w *assemblyWriter) appendRow(b []byte, row LineRow) []byte {
	b = append(b, "\t.loc\t"...)
	for i, number := range [...]uint32{uint32(row.File), row.Line, row.Column} {
		if i > 0 {
			b = append(b, ' ')
		}
		b = strconv.AppendUint(b, uint64(number), 10)
	}
	if row.EndsPrologue {
		b = append(b, " prologue_end"...)
	}
	switch was := w.debugLabels.isStatement; {
	case row.IsStatement && !was:
		b = append(b, " is_stmt 1"...)
	case !row.IsStatement && was:
		b = append(b, " is_stmt 0"...)
	}
	w.debugLabels.isStatement = row.IsStatement
	return append(b, '\n')
}

func (w *assemblyWriter) debugSection(index uint8) {
	sec, labels := &w.debug.Sections[index], w.debugLabels.offsets[index]
	if sec.Name == "" {
		return
	}
	w.end(nil)
	if b := append(w.begin(".section"), sec.Name...); sec.Strings {
		w.end(append(b, `,"MS",@progbits,1`...))
	} else {
		w.end(append(b, `,"",@progbits`...))
	}
	for at, fields := int32(0), sec.Fields; int(at) < len(sec.Bytes) || len(labels) > 0; {
		stop := int32(len(sec.Bytes))
		if len(fields) > 0 {
			stop = fields[0].At
		}
		switch {
		case len(labels) > 0 && labels[0] == at:
			w.end(append(appendOffsetLabel(w.out.AvailableBuffer(), index, at), ':'))
			labels = labels[1:]
		case stop == at:
			w.debugField(index, fields[0])
			at, fields = at+fields[0].Kind.Width(), fields[1:]
		default:
			if len(labels) > 0 {
				stop = min(stop, labels[0])
			}
			// The assembler reads a string far sooner than a list of numbers.
			w.end(appendString(w.begin(".ascii"), sec.Bytes[at:stop]))
			at = stop
		}
	}
}

var directivesByWidth = [...]string{1: ".uleb128", 4: ".long", 8: ".quad"}

func (w *assemblyWriter) debugField(section uint8, f DebugField) {
	b := w.begin(directivesByWidth[f.Kind.Width()])
	switch f.Kind {
	case CodeAddress:
		b = appendMarkLabel(b, f.Symbol, f.To)
	case DataAddress:
		b = AppendAddend(w.AppendSymbol(b, f.Symbol), int64(f.To))
	case ThreadOffset:
		b = AppendAddend(append(w.AppendSymbol(b, f.Symbol), relocSuffixes[DTPOff32]...), int64(f.To))
	case SectionOffset:
		b = appendOffsetLabel(b, f.Section, f.To)
	case Length:
		b = append(appendOffsetLabel(b, section, f.To), "-.-4"...)
	default:
		b = appendMarkLabel(append(appendMarkLabel(b, f.Symbol, f.To), '-'), f.Symbol, f.From)
	}
	w.end(b)
}
