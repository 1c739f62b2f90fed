package pablo_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// To check types from source takes a fraction of the time of a build.
func TestTypesHoldOnOtherHosts(t *testing.T) {
	for _, host := range []string{"darwin/arm64", "windows/amd64"} {
		system, architecture, _ := strings.Cut(host, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps,
			Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"),
		}, ".", "./cmd/...", "./examples/...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: %d packages; %v", host, len(loaded), err)
		}
		packages.Visit(loaded, nil, func(p *packages.Package) {
			for _, fault := range p.Errors {
				t.Errorf("%s: %v", host, fault)
			}
		})
	}
}
