package pablotest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A search looks for rare bytes among common ones. Some of each differ in one bit, or share a nibble.
const (
	rareBytes   = "@#Q`\xc0\xe9"
	commonBytes = "abq01 \n\xa0"
)

type search struct {
	r     *rand.Rand
	text  strings.Builder
	count int
}

// GenerateSearch makes a text program that streams, and that moves markers much as a regular expression
// does. Some of its steps are not those of one: complements, sums that may collide, and constants.
func GenerateSearch(r *rand.Rand) string {
	s := &search{r: r}
	var outputs []string
	for range pick(r, 1, 1, 1, 2, 3) {
		at := s.steps(s.steps(s.emit("shl", s.class(rareBytes), "1"), 2), 2)
		if r.IntN(2) == 0 {
			at = s.emit("and", s.steps(s.steps("-1", 2), 1), s.emit("shl", at, pick(r, "0", "1", "2", "20")))
		}
		outputs = append(outputs, s.emit("or", at, "0"))
	}
	return ".output " + strings.Join(outputs, ", ") + "\n" + s.text.String()
}

func (s *search) emit(op, x, y string) string {
	s.count++
	fmt.Fprintf(&s.text, "%%%d = %s %s, %s\n", s.count, op, x, y)
	return fmt.Sprintf("%%%d", s.count)
}

func (s *search) not(x string) string { return s.emit("xor", x, "-1") }

// class has up to three of some bytes.
func (s *search) class(from string) string {
	class := "0"
	for range pick(s.r, 1, 1, 2, 3) {
		b, match := from[s.r.IntN(len(from))], "-1"
		for k := range 8 {
			match = s.emit("and", match, s.emit("xor", fmt.Sprintf("%%basis%d", k), fmt.Sprint(int(b>>(7-k)&1)-1)))
		}
		class = s.emit("or", class, match)
	}
	return class
}

func (s *search) anyClass() string {
	class := s.class(pick(s.r, rareBytes, commonBytes, commonBytes))
	switch s.r.IntN(10) {
	case 0, 1:
		return s.not(s.emit("or", class, s.class("\n")))
	case 2:
		return s.emit("shl", class, pick(s.r, "1", "3"))
	}
	return class
}

func (s *search) steps(at string, depth int) string {
	for range s.r.IntN(3) {
		at = s.step(at, depth)
	}
	return at
}

func (s *search) step(at string, depth int) string {
	switch choice, class := s.r.IntN(8+6*min(depth, 1)), s.anyClass(); choice {
	case 0, 1:
		return s.emit("or", at, s.emit("xor", s.emit("add", s.emit("and", at, class), class), class))
	case 2:
		return s.emit("and", s.emit("add", at, pick(s.r, class, s.emit("or", at, class))), s.not(class))
	case 3:
		return s.emit("and", at, s.not(s.emit("shl", class, pick(s.r, "1", "2", "9"))))
	case 8, 9:
		return s.emit(pick(s.r, "or", "or", "xor", "and"), s.step(at, depth-1), s.steps(at, depth-1))
	case 10:
		return s.emit("or", at, pick(s.r, "1", "0x10001", s.emit("shl", "1", "700"), s.class(rareBytes)))
	case 11:
		return s.emit("xor", s.emit("add", at, s.step(at, depth-1)), at)
	case 12, 13:
		return s.closure(at, class, depth-1)
	default:
		return s.emit("shl", s.emit("and", at, class), "1")
	}
}

// closure takes markers through a class and some more steps, again and again. They leave each place once.
func (s *search) closure(at, class string, depth int) string {
	s.count++
	loop := s.count
	fresh, seen := fmt.Sprintf("%%new%d", loop), fmt.Sprintf("%%seen%d", loop)
	fmt.Fprintf(&s.text, "%s = %s\n%s = %s\nloop%d:\n", fresh, at, seen, pick(s.r, at, "0"), loop)
	next := s.emit("shl", s.emit("and", fresh, class), "1")
	next = s.steps(next, 0) // a scan may keep the rounds from merging
	if depth > 0 && s.r.IntN(2) == 0 {
		next = s.closure(next, s.anyClass(), depth-1)
	}
	next = s.emit("and", next, s.not(seen))
	fmt.Fprintf(&s.text, "%s = %s\n%s = or %[3]s, %[2]s\n", fresh, next, seen)
	fmt.Fprintf(&s.text, "cb %s, loop%d, done%[2]d\ndone%[2]d:\n", next, loop)
	return seen
}

// Haystack is a text for a search, in stretches. A stretch has rare bytes nowhere, here and there, all
// over, or by the edges of its words and tiles, and some have no newline.
func Haystack(r *rand.Rand, length int) []byte {
	text := make([]byte, 0, length)
	for len(text) < length {
		common := pick(r, commonBytes, commonBytes, commonBytes, commonBytes[r.IntN(5):5], commonBytes[r.IntN(3):][:2])
		gap, edge := pick(r, 2, 100, 1000, 3000, 1<<30, 1<<30), pick(r, 0, 0, 64, 512, 4096)
		for range min(1+r.IntN(1+length/4), length-len(text)) {
			isRare := r.IntN(gap) == 0 || edge > 0 && (len(text)+4)%edge < 8 && r.IntN(1+4096/edge) == 0
			from := common
			if isRare {
				from = rareBytes
			}
			text = append(text, from[r.IntN(len(from))])
		}
	}
	return text
}
