package obj

// Producer is what every file says of itself in .comment.
const Producer = "pablo"

// propertySection tells the linker and the loader which protections all the code is ready for.
const propertySection = ".note.gnu.property"

// propertyNote is the content of propertySection, or nil if there is nothing to tell.
func (f *File) propertyNote() (note []byte) {
	const (
		ntGNUProperty  = 5
		gnu            = 'G' | 'N'<<8 | 'U'<<16
		x86Feature1And = 0xc0000002
		ibt, shstk     = 1, 2
	)
	var features uint32
	if f.TracksBranches {
		features |= ibt
	}
	if f.ShadowStack {
		features |= shstk
	}
	if features == 0 {
		return nil
	}
	// The sizes of the name and of the content, the type and the name; then one property, padded.
	for _, word := range [...]uint32{4, 16, ntGNUProperty, gnu, x86Feature1And, 4, features, 0} {
		note = le.AppendUint32(note, word)
	}
	return note
}
