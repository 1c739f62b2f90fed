package testenv

import (
	"os"
	"strings"
	"testing"
)

// CheckTable holds the generated part of a page of the manual, which follows the mark start, to
// what the code says. With update, it rewrites that part.
func CheckTable(t testing.TB, page, start, table string, update bool) {
	t.Helper()
	const end = "<!-- End of the table. -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(text), start)
	old, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s lacks the marks around the table", page)
	case update:
		if err := os.WriteFile(page, []byte(before+start+table+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	case old != table:
		t.Errorf("%s does not say what the code does; run this test with -update", page)
	}
}
