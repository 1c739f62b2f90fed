package llvm

// readModuleFlags reads the tuples {behaviour, name, value} that !llvm.module.flags lists.
func (t *topLevel) readModuleFlags() {
	t.unit.flags.largeAbove = defaultLargeAbove
	for _, list := range t.flagLists {
		var numbers []int64
		t.seek(list)
		t.expectWord("!")
		for t.expect('{'); t.more(len(numbers), '}'); t.next() {
			number, ok := decimal(t.name())
			if t.token != tokenMetadata || !ok || number >= int64(len(t.tuples)) || t.tuples[number] == 0 {
				t.expected("the number of a module flag")
			}
			numbers = append(numbers, number)
		}
		for _, number := range numbers {
			t.seek(place{pos: t.tuples[number]})
			t.parseModuleFlag()
		}
	}
}

func (t *topLevel) parseModuleFlag() {
	t.expect('{')
	t.expectWord("i32")
	t.parseCount()
	t.expect(',')
	t.expectWord("!")
	name := t.parseString()
	t.expect(',')
	if t.token == tokenWord || t.is("!") {
		t.next()
	}
	value, _ := decimal(t.text())
	switch flags := &t.unit.flags; name {
	case "PIE Level":
		flags.executable = value != 0
	case "SemanticInterposition":
		flags.interposition = value != 0
	case "RtLibUseGOT":
		flags.libraryUsesGOT = value != 0
	case "Code Model":
		flags.mediumModel = value == 3
	case "Large Data Threshold":
		flags.largeAbove = value
	case "cf-protection-branch":
		t.module.TracksBranches = value != 0
	case "cf-protection-return":
		t.module.ShadowStack = value != 0
	}
}
