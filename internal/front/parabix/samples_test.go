package parabix_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkSample runs a sample on random texts of its kind. The reference gives the positions of each
// output that it names, or for a number that many.
func checkSample(t *testing.T, file string, write func(*rand.Rand) string, reference func(string) map[string][]int) {
	p := read(t, readFile(t, "../../../testdata/pablo/"+file))
	if p.Warnings != nil {
		t.Errorf("got the warnings %v", p.Warnings)
	}
	var texts [][]byte
	for seed := range uint64(24) {
		texts = append(texts, []byte(write(rand.New(rand.NewPCG(seed, 0)))))
		if lines := warnings(t, p, texts[seed]); lines != nil {
			t.Errorf("text %d: the bodies on the lines %v are said to break the promise", seed, lines)
		}
	}
	for _, o := range engines() {
		for i, outputs := range run(t, p, o, texts...) {
			for name, want := range reference(string(texts[i])) {
				k := slices.Index(p.Names(p.Outputs), name)
				got := positions(outputs[k])
				if p.Text.Outputs[k].Number {
					got, want = []int{int(outputs[k].Int64())}, []int{len(want)}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("%s: %s is %v, want %v, in %q", describe(o), name, got, want, texts[i])
				}
			}
		}
	}
}

// some joins up to n results of item.
func some(r *rand.Rand, n int, between string, item func() string) string {
	items := make([]string, r.IntN(n+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, between)
}

func words(r *rand.Rand, choice ...string) string {
	return some(r, pick(r, 3, 3, 3, 60), "", func() string { return pick(r, choice...) })
}

func TestCSV(t *testing.T) {
	write := func(r *rand.Rand) string {
		field := func() string {
			return pick(r, words(r, "a", " ", "é"), `"`+words(r, "a", ",", `""`, "\n", "\r\n")+`"`)
		}
		lineEnd := pick(r, "\n", "\r\n")
		record := func() string { return field() + "," + some(r, 5, ",", field) }
		return record() + lineEnd + some(r, 80, "", func() string { return record() + lineEnd }) + pick(r, "", record())
	}
	checkSample(t, "csv.pablo", write, func(text string) map[string][]int {
		lineStarts := []int{0}
		for line := range strings.Lines(text) {
			lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
		}
		var fields, records []int
		reader := csv.NewReader(strings.NewReader(text))
		reader.FieldsPerRecord = -1
		for record, err := reader.Read(); !errors.Is(err, io.EOF); record, err = reader.Read() {
			if err != nil {
				t.Fatal(err)
			}
			for i := 1; i < len(record); i++ {
				line, column := reader.FieldPos(i)
				fields = append(fields, lineStarts[line-1]+column-2)
			}
			end := len(strings.TrimSuffix(strings.TrimSuffix(text[:reader.InputOffset()], "\n"), "\r"))
			fields, records = append(fields, end), append(records, end)
		}
		return map[string][]int{
			"Csv.end.field": fields, "Csv.end.record": records, "Csv.unclosed": nil,
			"Csv.fields": fields, "Csv.records": records,
		}
	})
}

func randomXML(r *rand.Rand, depth int) string {
	space := func() string { return words(r, " ", "\n") }
	switch r.IntN(6 + depth) {
	case 0:
		return "<!--" + words(r, "<a b='c'>", "-x", ">", "<?", "]]>") + "-->"
	case 1:
		return "<![CDATA[" + words(r, "<a>", "<!--", "] ", "]x>", `"`) + "]]>"
	case 2:
		return "<?do " + words(r, "<a>", "? ", "x>", "-->") + "?>"
	case 3:
		return words(r, "text", " ", ">", "'", `"`, "&amp;", "a=b")
	}
	name := pick(r, "a", "x:y-z", "é1")
	start := "<" + name + some(r, 4, "", func() string {
		value := pick(r, `"`+words(r, "a", ">", "'", " b=", "/")+`"`, "'"+words(r, "a", ">", `"`)+"'")
		return " " + space() + pick(r, "k", "long_key.2") + space() + "=" + space() + value
	}) + space()
	if depth == 0 {
		return start + "/>"
	}
	return start + ">" + some(r, 6, "", func() string { return randomXML(r, depth-1) }) + "</" + name + space() + ">"
}

func TestXML(t *testing.T) {
	write := func(r *rand.Rand) string { return `<?xml version="1.0"?><!DOCTYPE r><r>` + randomXML(r, 4) + "</r>" }
	checkSample(t, "xml.pablo", write, func(text string) map[string][]int {
		var elements, attributes, endTags, comments []int
		for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
			at := int(decoder.InputOffset())
			token, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			switch token := token.(type) {
			case xml.StartElement:
				elements = append(elements, at+1)
				for _, attribute := range token.Attr { // in these texts a key stands nowhere else
					at += 1 + strings.Index(text[at+1:], attribute.Name.Local)
					attributes = append(attributes, at)
					at += len(attribute.Name.Local)
				}
			case xml.EndElement:
				if int(decoder.InputOffset()) > at {
					endTags = append(endTags, at+2)
				}
			case xml.Comment:
				comments = append(comments, at)
			}
		}
		return map[string][]int{
			"Tags.name.element": elements, "Tags.name.attribute": attributes, "Tags.name.endTag": endTags,
			"Tags.elements": elements, "Tags.attributes": attributes, "Sections.markup.comments": comments,
		}
	})
}

func randomJSON(r *rand.Rand, depth int) string {
	space := func() string { return words(r, " ", "\r\n", "\t") }
	quoted := func() string { return `"` + words(r, "a", `\\`, `\"`, "{", ",", " ", `\n`) + `"` }
	value := func() string { return space() + randomJSON(r, depth-1) + space() }
	switch {
	case depth > 0 && r.IntN(3) == 0:
		return "[" + some(r, 8, ",", value) + "]"
	case depth > 0 && r.IntN(2) == 0:
		return "{" + some(r, 8, ",", func() string { return quoted() + space() + ":" + value() }) + "}"
	}
	return pick(r, quoted(), quoted(), "true", "null", fmt.Sprint(r.NormFloat64()))
}

func TestJSON(t *testing.T) {
	write := func(r *rand.Rand) string { return randomJSON(r, 3) }
	checkSample(t, "json.pablo", write, func(text string) map[string][]int {
		var tokens []int
		for decoder := json.NewDecoder(strings.NewReader(text)); ; {
			at := int(decoder.InputOffset())
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				return map[string][]int{"tokens": tokens}
			} else if err != nil {
				t.Fatal(err)
			}
			for ; strings.Contains(" \t\r\n,:", text[at:at+1]); at++ { // the decoder passes over these
				if text[at] == ',' || text[at] == ':' {
					tokens = append(tokens, at)
				}
			}
			tokens = append(tokens, at)
		}
	})
}
