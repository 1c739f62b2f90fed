package interp

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// exitStatus is the cause of a run's end when the program calls exit.
type exitStatus int32

func (s exitStatus) Error() string { return fmt.Sprintf("the program called exit(%d)", int32(s)) }

// RunMain runs a module's constructors, main and destructors, and returns the exit status.
// The arguments begin with the program's name.
func RunMain(ctx context.Context, module *module.Module, args ...string) (int, error) {
	m, err := New(module)
	if err != nil {
		return 0, err
	}
	main := slices.IndexFunc(module.Symbols, func(s obj.Symbol) bool { return s.Name == "main" && s.Defined })
	if main < 0 {
		return 0, errors.New("the program has no function named main")
	}
	argv, err := m.argumentVector(args)
	if err != nil {
		return 0, err
	}
	environment := big.NewInt(int64(argv) + int64(8*len(args)))
	params := []*big.Int{big.NewInt(int64(len(args))), big.NewInt(int64(argv)), environment}
	status, err := m.callAll(ctx, append(functionsOf(module.InOrder(module.Constructors)), obj.SymbolID(main)), params)
	if err != nil {
		return 0, err
	}
	destructors := functionsOf(module.InOrder(module.Destructors))
	slices.Reverse(destructors)
	_, err = m.callAll(ctx, destructors, params)
	return status, err
}

func functionsOf(list []obj.Initializer) []obj.SymbolID {
	var ids []obj.SymbolID
	for _, item := range list {
		ids = append(ids, item.Function)
	}
	return ids
}

// callAll calls functions until one calls exit, and returns that status or the last one's result.
func (m *Machine) callAll(ctx context.Context, ids []obj.SymbolID, params []*big.Int) (status int, err error) {
	for _, id := range ids {
		f := m.functions[m.addresses[id]]
		if f == nil {
			return 0, fmt.Errorf("%s is not a function with a body", m.module.Symbols[id].Name)
		}
		results, err := m.Call(ctx, f.Function, params[:min(len(params), len(f.Signature.Params))]...)
		if exit, ok := errors.AsType[exitStatus](err); ok {
			return int(exit), nil
		}
		if err != nil {
			return 0, err
		}
		if len(results) > 0 {
			status = int(int32(results[0].Int64()))
		}
	}
	return status, nil
}

func (m *Machine) argumentVector(args []string) (uint64, error) {
	data := make([]byte, 8*(len(args)+1))
	offsets := make([]int, len(args))
	for i, arg := range args {
		offsets[i] = len(data)
		data = append(append(data, arg...), 0)
	}
	address, err := m.allocate(int64(len(data)))
	if err != nil {
		return 0, err
	}
	for i, offset := range offsets {
		encode(data[8*i:], graph.Ptr, value{word: int64(address) + int64(offset)})
	}
	copy(m.object(address), data)
	return address, nil
}
