package parabix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/internal/base/diag"
)

func selectKernels(all []*kernel, names []string) ([]*kernel, error) {
	if names == nil {
		return all, nil
	}
	var known []string
	byName := map[string]*kernel{}
	for _, k := range all {
		known, byName[k.name] = append(known, k.name), k
	}
	var chain []*kernel
	for _, name := range names {
		name = strings.TrimSpace(name)
		k, ok := byName[name]
		if !ok {
			return nil, unknown("kernel", name, known, known)
		}
		if k == nil {
			return nil, fmt.Errorf("--kernel: %s is listed twice, so its outputs would share names", name)
		}
		chain, byName[name] = append(chain, k), nil
	}
	if chain == nil {
		return nil, unknown("kernel", "", nil, known)
	}
	return chain, nil
}

// selectOutputs keeps the order of names. An output that two of them pick comes once.
func selectOutputs(all []output, names []string) (picked []output, err error) {
	if picked = all; names != nil {
		picked, err = pick(all, names)
	}
	if len(picked) > maxOutputs {
		fail(picked[maxOutputs].at, "there are more outputs than the limit of %d: pick some with --output", maxOutputs)
	}
	return picked, err
}

func pick(all []output, names []string) (picked []output, _ error) {
	byParts := map[string][]int{}
	for i, out := range all {
		for end, c := range out.name + "." {
			if c == '.' {
				byParts[out.name[:end]] = append(byParts[out.name[:end]], i)
			}
		}
	}
	taken := make([]bool, len(all))
	for _, name := range names {
		name = strings.TrimPrefix(strings.TrimSpace(name), "%")
		if byParts[name] == nil {
			return nil, unknown("output", name, slices.Sorted(maps.Keys(byParts)), nextParts(all, name))
		}
		for _, i := range byParts[name] {
			if !taken[i] {
				taken[i], picked = true, append(picked, all[i])
			}
		}
	}
	return picked, nil
}

// nextParts lists the names that go one part past the longest leading parts of name that exist.
func nextParts(all []output, name string) (choice []string) {
	known := name[:strings.LastIndexByte(name, '.')+1]
	for _, out := range all {
		if rest, ok := strings.CutPrefix(out.name, known); ok {
			part, _, _ := strings.Cut(rest, ".")
			choice = append(choice, known+part)
		}
	}
	if choice == nil && known != "" {
		return nextParts(all, strings.TrimSuffix(known, "."))
	}
	return slices.Compact(choice)
}

// unknown blames a name in the flag of its kind. It suggests one of the valid names, or else lists some.
func unknown(kind, name string, valid, listed []string) error {
	const most = 12
	hint := diag.Suggest(name, "", valid)
	if i := slices.IndexFunc(valid, func(v string) bool { return strings.HasSuffix(v, "."+name) }); i >= 0 {
		hint = fmt.Sprintf(" (did you mean %s?)", valid[i])
	}
	if len(listed) > most {
		listed = append(listed[:most:most], "...")
	}
	if hint == "" && len(listed) > 0 {
		hint = ": the choice is " + strings.Join(listed, ", ")
	}
	return fmt.Errorf("--%s: no %[1]s is named %q%s", kind, diag.Shorten(name), hint)
}
