package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// textFile is the text to search. Unless one was named, it joins Go's own sources.
func (h *harness) textFile() (file string, err error) {
	if h.Text == "" {
		place, err := h.tool("go", "env", "GOROOT", "GOVERSION")
		if err != nil {
			return "", fmt.Errorf("%w (name a text with --text)", err)
		}
		h.Text, err = h.keptText("go", place, func() ([]byte, error) { return goSources(firstLine(place)) })
		return h.Text, err
	}
	return h.Text, h.warm(h.Text)
}

func goSources(root string) (text []byte, err error) {
	sources := os.DirFS(filepath.Join(root, "src"))
	err = fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := fs.ReadFile(sources, path)
		text = append(text, source...)
		return err
	})
	return text, err
}

// warm brings a text into the page cache.
func (h *harness) warm(file string) error {
	_, err := h.tool("wc", "-l", file)
	return err
}

func (h *harness) keptText(name, recipe string, text func() ([]byte, error)) (string, error) {
	file, err := h.kept(name, recipe, func(file string) error {
		data, err := text()
		return errors.Join(err, os.WriteFile(file, data, 0o666))
	})
	if err != nil {
		return "", err
	}
	return file, h.warm(file)
}

// generated is the file of a text of about the size that was asked for.
func (h *harness) generated(g generator) (string, error) {
	recipe := fmt.Sprint(h.TextBytes, string(g.generate(1<<14))) // a sample tells when a generator has changed
	return h.keptText(g.name, recipe, func() ([]byte, error) { return g.generate(h.TextBytes), nil })
}

// A generator makes the same text each time.
type generator struct {
	name  string
	write func(w *writer, size int)
}

var (
	jsonText    = generator{"json", (*writer).json}
	xmlText     = generator{"xml", (*writer).xml}
	codeText    = generator{"code", (*writer).code}
	stringsText = generator{"strings", func(w *writer, size int) { w.put(strings.Repeat(`"a",`, size/4)) }}
)

func (g generator) generate(size int) []byte {
	w := writer{Rand: rand.New(rand.NewPCG(14, 1))}
	w.Grow(size + 1<<16)
	g.write(&w, size)
	return w.Bytes()
}

type writer struct {
	bytes.Buffer
	*rand.Rand
	elements, attributes int64
}

var vocabulary = strings.Fields(`id name type value status created user count text title source index length offset
	error message request language location description of the a in to is and for with from that result buffer next`)

func (w *writer) put(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *writer) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }
func (w *writer) word() string                   { return w.oneOf(vocabulary...) }
func (w *writer) number() string                 { return strconv.Itoa(w.IntN(1 << w.IntN(30))) }

// prose writes up to so many words, and now and then one of the rare ones.
func (w *writer) prose(most int, rare ...string) {
	w.put(w.word())
	for range w.IntN(most) {
		if w.IntN(16) == 0 {
			w.put(" ", w.oneOf(rare...))
		} else {
			w.put(" ", w.word())
		}
	}
}

// json has a token in about every five bytes.
func (w *writer) json(size int) {
	for w.put("["); w.Len() < size; w.put(",\n") {
		w.object(3)
	}
	w.put("{}]\n")
}

func (w *writer) object(depth int) {
	for i := range 2 + w.IntN(8) {
		w.put([]string{"{", ", "}[min(i, 1)], `"`, w.word(), `": `)
		w.value(depth - 1)
	}
	w.put("}")
}

func (w *writer) value(depth int) {
	switch kind := w.IntN(12); {
	case kind == 0 && depth > 0:
		w.object(depth)
	case kind == 1 && depth > 0:
		w.put("[")
		for range w.IntN(6) {
			w.value(depth - 1)
			w.put(",")
		}
		w.put(w.number(), "]")
	case kind < 4:
		w.put(w.oneOf("", "-"), w.number(), w.oneOf("", "", ".25", "e3"))
	case kind < 5:
		w.put(w.oneOf("true", "false", "null"))
	default:
		w.put(`"`)
		w.prose(6, `\"quoted\"`, `C:\\dir\\`, `\n`, `\u00e9`, "café", "日本語", "{a: [1, 2]}")
		w.put(`"`)
	}
}

const xmlTrailer = "<!-- %12d elements, %12d attributes -->\n"

func (w *writer) xml(size int) {
	w.put(`<?xml version="1.0" encoding="UTF-8"?>`, "\n<feed>\n")
	for w.elements = 1; w.Len() < size; {
		w.element(0)
	}
	w.put("</feed>\n", fmt.Sprintf(xmlTrailer, w.elements, w.attributes))
}

// xmlCounts reads the end of a generated text.
func xmlCounts(name string) (elements, attributes int64, err error) {
	file, err := os.Open(name)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	if _, err = file.Seek(-int64(len(fmt.Sprintf(xmlTrailer, 0, 0))), io.SeekEnd); err == nil {
		_, err = fmt.Fscanf(file, xmlTrailer, &elements, &attributes)
	}
	return elements, attributes, err
}

func (w *writer) element(depth int) {
	name, indent := w.word(), strings.Repeat("  ", depth)
	w.put(indent, "<", name)
	w.elements++
	first := w.IntN(len(vocabulary) - 4)
	for _, attribute := range vocabulary[first:][:max(w.IntN(7)-2, 0)] {
		quote := w.oneOf(`"`, `"`, `"`, "'")
		w.put(" ", attribute, "=", quote)
		w.prose(3, "&amp;", "&#233;", "a>b")
		w.put(quote)
		w.attributes++
	}
	switch kind := w.IntN(100); {
	case kind < 12:
		w.put("/>\n")
		return
	case kind < 14:
		w.put("><![CDATA[if (a < b && c) <", w.word(), ">]]>")
	case kind < 17:
		w.put("><!-- <", w.word(), "> ", w.word(), " -->")
	case kind < 18:
		w.put("><?print ", w.word(), "?>")
	case kind < 45 && depth < 5:
		w.put(">\n")
		for range 1 + w.IntN(5) {
			w.element(depth + 1)
		}
		w.put(indent)
	default:
		w.put(">")
		w.prose(14, "&lt;", "&amp;", "&#x20AC;", "café", "日本語", `"it's"`)
	}
	w.put("</", name, ">\n")
}

// code is like C, with a string or a comment in about every other line.
func (w *writer) code(size int) {
	for w.Len() < size {
		w.put(strings.Repeat("\t", w.IntN(4)))
		switch kind := w.IntN(20); {
		case kind < 4:
			w.put("// ")
			w.prose(14, `"quoted"`, "/*", "a/b")
		case kind < 5:
			w.put("/* ")
			w.prose(30, "\n * ", `"`, "//")
			w.put(" */")
		case kind < 10:
			w.put(w.word(), "(", w.word(), `, "`)
			w.prose(6, `\"`, `\\`, `%d\n`, "http://host/*")
			w.put(`");`)
		case kind < 13:
			w.put("if (", w.word(), w.oneOf(" < ", " == ", " != "), w.number(), ") return ", w.word(), ";")
		default:
			w.put(w.word(), " = ", w.word(), w.oneOf(" + ", " * ", " / ", " - ", "->"), w.word(), "[", w.number(), "];")
		}
		w.put("\n")
	}
}
