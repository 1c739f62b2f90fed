// Pablo-cc is a C and C++ compiler that takes clang's command line. clang reads the source and links,
// and all code is pablo's. docs/pablo-cc.md is its manual.
package main

import (
	"os"

	"pablo/internal/tools/cc"
)

func main() { os.Exit(cc.Main(os.Args)) }
