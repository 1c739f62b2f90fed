package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	loopFlags = regexp.MustCompile(`(?m)^// FLAGS: (.*)`)
	loopName  = regexp.MustCompile(`(?m)^(?:\w+\(|long )((?:int|f32|f64)_\w+)`)
)

// loops races each function of a C file whose name says what its arrays hold, as c/loop.c calls it.
func (h *harness) loops(file string) error {
	source, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var cases []Case
	for _, name := range loopName.FindAllSubmatch(source, -1) {
		if c := (Case{Suite: Loops, Program: string(name[1])}); h.isPicked(c) {
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 || !h.isInstalled("the suite "+string(Loops), h.Clang) {
		return nil
	}
	flags := []string{"-O3", "-fPIC", "-march=" + march(h.CPU), file}
	if given := loopFlags.FindSubmatch(source); given != nil {
		flags = append(flags, strings.Fields(string(given[1]))...)
	}
	raw, object, libraries := h.path("loops.ll"), h.path("loops.o"), [...]string{h.path("clang.so"), h.path("ours.so")}
	for _, command := range [][]string{
		slices.Concat([]string{h.Clang, "-shared", "-o", libraries[0]}, flags, []string{"-lm"}),
		slices.Concat([]string{h.Clang, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", raw}, flags),
		{h.PabloOpt, raw, "-o", object},
		{"cc", "-shared", object, "-o", libraries[1], "-lm"},
	} {
		if _, err := h.tool(command[0], command[1:]...); err != nil {
			return err
		}
	}
	driver, err := h.buildC("cc", "loop.c")
	if err != nil {
		return err
	}
	for _, c := range cases {
		var want string
		enter := func(name, rival, library string) *contender {
			next := &contender{Entry: &Entry{Name: name}, rival: rival}
			next.run = func() error {
				u, err := h.timed(driver, library, c.Program, strconv.Itoa(h.LoopCount))
				if err != nil {
					return err
				}
				var checksum string
				if _, err := fmt.Sscan(u.output, &checksum, &u.seconds); err != nil {
					return err
				}
				if want != "" && checksum != want {
					return fmt.Errorf("%w: its checksum is %s, and clang's %s", errWrong, checksum, want)
				}
				want, next.RunSeconds = checksum, append(next.RunSeconds, u.seconds)
				return nil
			}
			return next
		}
		contenders := []*contender{enter("clang -O3", ours, libraries[0]), enter(ours, "", libraries[1])}
		if err := h.race(c, contenders); err != nil {
			return err
		}
	}
	return nil
}
