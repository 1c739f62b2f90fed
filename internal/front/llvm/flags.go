package llvm

// noteModuleFlags keeps the list's place, since its nodes may come later.
func (p *parser) noteModuleFlags(string) { p.flagLists = append(p.flagLists, p.here()) }

// readModuleFlags reads the tuples {behaviour, name, value} that !llvm.module.flags lists.
func (t *topLevel) readModuleFlags() {
	t.unit.flags.largeAbove = defaultLargeAbove
	for _, list := range t.flagLists {
		var numbers []int64
		t.seek(list)
		t.expectWord("!")
		for t.expect('{'); t.more(len(numbers), '}'); t.next() {
			number, ok := decimal(t.text()[min(1, len(t.text())):])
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
	pos := t.start
	name := `"` + t.parseString() + `"`
	t.expect(',')
	if t.token == tokenWord || t.is("!") {
		t.next()
	}
	value := t.parseSetting()
	if value == "false" {
		value = "0"
	}
	t.ask(onModuleFlag, pos, name, value)
}
