// Grep prints the lines that match a regular expression, which it compiles to native code.
//
//	grep [-c] [-ir] PATTERN [FILE...]
//
// The syntax is that of package regexp, and a line matches if regexp would say so. With no file,
// or for "-", it reads standard input. It exits with 0 if a line matched, 1 if none did, and 2 on
// an error.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"pablo"
)

func main() {
	debug.SetGCPercent(400) // most patterns then compile without a collection, and a scan makes no garbage
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("grep", flag.ContinueOnError)
	flags.SetOutput(stderr)
	g := grep{out: bufio.NewWriter(stdout)}
	flags.BoolVar(&g.onlyCount, "c", false, "print only how many lines match")
	flags.BoolVar(&g.onlyProgram, "ir", false, "print only the pattern's Pablo program")
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: grep [-c] [-ir] PATTERN [FILE...]")
		flags.PrintDefaults()
	}
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() == 0 {
		flags.Usage()
		return 2
	}
	switch err := errors.Join(g.run(flags.Arg(0), flags.Args()[1:], stdin), g.out.Flush()); {
	case err != nil:
		fmt.Fprintln(stderr, "grep:", err)
		return 2
	case g.matched || g.onlyProgram:
		return 0
	}
	return 1
}

type grep struct {
	onlyCount, onlyProgram bool

	out     *bufio.Writer // it keeps its first error for Flush
	scanner *pablo.Scanner
	matched bool
}

// run goes on past a file that it cannot read.
func (g *grep) run(pattern string, files []string, stdin io.Reader) error {
	program, err := translate(pattern)
	if err != nil {
		return err
	}
	if g.onlyProgram {
		_, err := g.out.WriteString(program.Text)
		return err
	}
	if g.scanner, err = pablo.CompileScanner(program, nil); err != nil {
		return err
	}
	defer g.scanner.Close()
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, name := range files {
		prefix := ""
		if len(files) > 1 {
			prefix = name + ":"
		}
		err = errors.Join(err, g.printFile(name, prefix, stdin))
	}
	return err
}

func (g *grep) printFile(name, prefix string, stdin io.Reader) error {
	if name == "-" {
		return g.print(stdin, prefix)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); g.onlyCount && err == nil && info.Mode().IsRegular() && info.Size() > blockSize {
		total, err := countFile(context.Background(), g.scanner, file)
		return g.printCount(prefix, total, err)
	}
	return g.print(file, prefix)
}

func (g *grep) printCount(prefix string, total int, err error) error {
	if g.matched = g.matched || total > 0; err == nil {
		_, err = fmt.Fprintf(g.out, "%s%d\n", prefix, total)
	}
	return err
}

func (g *grep) print(text io.Reader, prefix string) error {
	text = flushFirst{text, g.out}
	if g.onlyCount {
		total, err := count(context.Background(), g.scanner, text)
		return g.printCount(prefix, total, err)
	}
	return search(context.Background(), g.scanner, text, func(line []byte) error {
		g.matched = true
		_, _ = g.out.WriteString(prefix)
		_, err := g.out.Write(line)
		return err
	})
}

// flushFirst prints what has been found before each read, since a read may wait.
type flushFirst struct {
	text io.Reader
	out  *bufio.Writer
}

func (f flushFirst) Read(buffer []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.text.Read(buffer)
}
