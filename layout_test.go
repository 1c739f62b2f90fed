package pablo_test

import (
	"encoding/json"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

// foundation is what any stage may use: the graph, its helpers, symbols, and the interface to a machine.
const foundation = "internal/base/ graph/ internal/ir/ internal/obj internal/target sched " +
	"internal/debug/track internal/debug/facts "

// mayImport gives each folder what it may import besides its own packages. A name that ends in a
// slash stands for the packages below it too.
var mayImport = map[string]string{
	"internal/base":     "",
	"graph":             "internal/base/",
	"regalloc":          "internal/base/ graph/cfg",
	"internal/obj":      "internal/base/ graph internal/ir/deopt",
	"internal/ir":       foundation + "regalloc/mir", // inline assembly names registers
	"sched":             foundation,
	"internal/target":   foundation + "regalloc/mir internal/debug/locate",
	"internal/analysis": foundation,
	"internal/debug":    foundation + "regalloc/mir",
	"internal/front":    foundation + "internal/debug/ internal/analysis/ internal/target/ regalloc/",
	"gvn":               foundation + "internal/analysis/",
	"internal/opt":      foundation + "internal/analysis/",
	"internal/expand":   foundation + "internal/analysis/ internal/opt/ internal/target/cpu",
	// For a caller outside the pipeline, it also makes a graph legal, and checks that registers were allocated.
	"lower": foundation + "internal/analysis/ internal/target/ regalloc/ internal/expand/legalize gvn",
	// It describes a kernel in the terms of the package that runs it.
	"internal/pipeline": foundation + "internal/front/ internal/analysis/ gvn internal/opt/ internal/expand/ " +
		"internal/target/ lower regalloc/ internal/run/kernel internal/debug/",
	// A scanner compiles its program again for each text that it cannot stream.
	"internal/run": foundation + "internal/target/cpu internal/front/pablo internal/pipeline " +
		"internal/expand/wide internal/expand/sieve",
	"internal/tools":   foundation + "internal/front/ internal/target/ regalloc/ internal/pipeline internal/run/ pablo",
	"internal/testing": "graph/ internal/",
	"pablo":            foundation + "internal/front/ internal/target/ internal/pipeline internal/run/ internal/tools/view",
	"cmd":              "internal/",
	"examples":         "pablo graph/ gvn sched lower regalloc/",
}

const (
	portable = "graph/ gvn sched regalloc/ internal/analysis/ internal/opt/"
	x86      = "internal/target/x86/ internal/target/cpu lower"
)

func isIn(path, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool {
		return path == name || strings.HasSuffix(name, "/") && strings.HasPrefix(path+"/", name)
	})
}

func folderOf(path string) string { return regexp.MustCompile(`^(internal/)?[^/]+`).FindString(path) }

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, Export string
	Imports, Deps                 []string
}

func isOurs(path string) bool { return isIn(path, "pablo/") }

// listPackages gives our packages, with paths that start at the root, and the export data of all.
func listPackages(t *testing.T) (ours []listed, exports map[string]string) {
	local := func(paths []string) (kept []string) {
		for _, path := range paths {
			if isOurs(path) {
				kept = append(kept, strings.TrimPrefix(path, "pablo/"))
			}
		}
		return kept
	}
	exports = map[string]string{}
	list := testenv.Run(t, ".", testenv.Tool(t, "go"), "list", "-deps", "-export", "-json", "./...")
	for decoder := json.NewDecoder(strings.NewReader(list)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if exports[p.ImportPath] = p.Export; isOurs(p.ImportPath) {
			_, _ = os.ReadDir(p.Dir) // so that go test knows when its cached result is stale
			p.ImportPath, p.Imports, p.Deps = strings.TrimPrefix(p.ImportPath,
				"pablo/"), local(p.Imports), local(p.Deps)
			ours = append(ours, p)
		}
	}
	return ours, exports
}

func TestDirectionOfImports(t *testing.T) {
	packages, _ := listPackages(t)
	pipeline := packages[slices.IndexFunc(packages, func(p listed) bool { return p.ImportPath == "internal/pipeline" })]
	// What the pipeline runs is a pass. The other packages in those folders are tools that passes share.
	isPass := func(path string) bool {
		return isIn(path, "internal/opt/ internal/expand/ lower") && slices.Contains(pipeline.Imports, path)
	}
	folders := map[string]bool{}
	for _, p := range packages {
		from, folder := p.ImportPath, folderOf(p.ImportPath)
		allowed, known := mayImport[folder]
		if !known {
			t.Errorf("%s has no place in the layout", from)
		}
		if isIn(folder, "internal/") {
			folders[folder] = true
		}
		for _, to := range p.Imports {
			switch {
			case folderOf(to) != folder && !isIn(to, allowed):
				t.Errorf("%s may not import %s", from, to)
			case isIn(to, "internal/testing/") && folder != "internal/testing":
				t.Errorf("%s is in the product, but imports %s", from, to)
			case isIn(from, "internal/opt/ internal/expand/") && isPass(to):
				t.Errorf("%s reaches into the pass %s", from, to)
			}
		}
		for _, to := range p.Deps {
			if isIn(from, portable) && isIn(to, x86) {
				t.Errorf("%s must serve any target, but depends on %s", from, to)
			}
		}
	}
	if len(folders) > 14 {
		t.Errorf("internal has %d folders, and may have 14", len(folders))
	}
}

func TestPublicNamesMentionNoInternalType(t *testing.T) {
	packages, exports := listPackages(t)
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	for _, p := range packages {
		if p.Name == "main" || isIn(p.ImportPath, "internal/ examples") {
			continue
		}
		path := "pablo/" + p.ImportPath
		if p.ImportPath == "pablo" {
			path = "pablo"
		}
		public, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range public.Scope().Names() {
			if object := public.Scope().Lookup(name); object.Exported() {
				if found := internalTypes(object.Type(), map[types.Type]bool{}); found != nil {
					t.Errorf("%s.%s mentions %v", p.ImportPath, name, found)
				}
			}
		}
	}
}

// internalTypes lists those that a caller can reach from t, through exported fields and methods.
func internalTypes(t types.Type, seen map[types.Type]bool) (found []types.Type) {
	if t = types.Unalias(t); seen[t] {
		return nil
	}
	seen[t] = true
	visit := func(next types.Type) { found = append(found, internalTypes(next, seen)...) }
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if pkg := method.Obj().Pkg(); method.Obj().Exported() && pkg != nil && isOurs(pkg.Path()) {
				visit(method.Obj().Type())
			}
		}
	}
	switch t := t.(type) {
	case *types.Named:
		if pkg := t.Obj().Pkg(); pkg != nil && strings.HasPrefix(pkg.Path(), "pablo/internal/") {
			return []types.Type{t}
		}
		for argument := range t.TypeArgs().Types() {
			visit(argument)
		}
		visit(t.Underlying())
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() {
				visit(field.Type())
			} else if field.Embedded() {
				visit(field.Type().Underlying()) // its exported fields are promoted
			}
		}
	case *types.Signature:
		visit(t.Params())
		visit(t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			visit(v.Type())
		}
	case *types.Map:
		visit(t.Key())
		visit(t.Elem())
	case interface{ Elem() types.Type }:
		visit(t.Elem())
	}
	return found
}
