package bench

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// xml races whole processes on a well-formed text. If a program has outputs named err, only those
// are asked for. Otherwise it must count elements and attributes.
func (h *harness) xml(program string) error {
	errorOutputs := sync.OnceValues(func() (string, error) { return h.errorOutputs(program) })
	return h.inEachSetting(Case{Suite: XML, Program: stem(program)}, func(s *stage) error {
		file, err := h.generated(xmlText)
		if err != nil {
			return err
		}
		outputs, err := errorOutputs()
		if err != nil {
			return err
		}
		if outputs == "" {
			s.enterOurs(readTags(file), s.scan(program, file, "--json")...)
		} else {
			s.enterOurs(readNoErrors, s.scan(program, file, "--json", "--output", outputs)...)
		}
		if s.isInstalled("expat", "xmlwf") {
			s.enter("xmlwf", ours, func(u *usage) error {
				if u.output != "" {
					return fmt.Errorf("%w: %s", errWrong, firstLine(u.output))
				}
				return nil
			}, "xmlwf", "-t", file)
		}
		return nil
	})
}

// errorOutputs lists them as --output takes them. They must find fault with a broken text.
func (h *harness) errorOutputs(program string) (string, error) {
	broken := h.path("broken.xml")
	if err := os.WriteFile(broken, []byte("<a><b c=d/></a>\n"), 0o666); err != nil {
		return "", err
	}
	u, err := h.timed(h.PabloOpt, "run", "--json", "--text", broken, program)
	var totals counts
	if err != nil {
		return "", err
	} else if err := totals.read(&u); err != nil {
		return "", err
	}
	var names []string
	found := int64(0)
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		if slices.Contains(strings.Split(name, "."), "err") {
			names, found = append(names, name), found+totals[name]
		}
	}
	if names != nil && found == 0 {
		return "", fmt.Errorf("%s finds no error in a broken text", program)
	}
	return strings.Join(names, ","), nil
}

func readNoErrors(u *usage) error {
	var totals counts
	err := totals.read(u)
	for name, count := range totals {
		if count != 0 {
			return fmt.Errorf("%w: %s is %d in a well-formed text", errWrong, name, count)
		}
	}
	return err
}

// readTags checks against the counts at the end of a generated text.
func readTags(file string) reading {
	return func(u *usage) error {
		var totals counts
		elements, attributes, err := xmlCounts(file)
		if err = errors.Join(err, totals.read(u)); err != nil {
			return err
		}
		var got []int64
		for _, suffix := range []string{"elements", "attributes"} {
			for name, count := range totals {
				if strings.HasSuffix(name, suffix) {
					got = append(got, count)
				}
			}
		}
		if want := []int64{elements, attributes}; !slices.Equal(got, want) {
			return fmt.Errorf("%w: its elements and attributes are %v, and the text has %v", errWrong, got, want)
		}
		return nil
	}
}
