package pablo_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"pablo"
)

// Each case is one line, which is where its error must point. The function takes an I64, an F64 and a Ptr.
func TestMisuseNamesTheCallAndItsLine(t *testing.T) {
	type (
		M = *pablo.Module
		B = *pablo.Builder
		V = pablo.Value
	)
	cases := map[string]func(m M, b B, n, x, p V){
		`Module.Func: the module already has something named "f"`: func(m M, b B, n, x, p V) {
			m.Func("f", pablo.Void)
		},
		`Module.Data: "" cannot be a name`: func(m M, b B, n, x, p V) {
			m.Data("", nil)
		},
		`Module.Declare: [I64 Void] cannot be the types of parameters`: func(m M, b B, n, x, p V) {
			m.Declare("g", pablo.I8, pablo.I64, pablo.Void)
		},
		`Module.Func: Type(99) cannot be the type of a result`: func(m M, b B, n, x, p V) {
			m.Func("g", 99)
		},
		`Builder.Param: there is no parameter number 3`: func(m M, b B, n, x, p V) {
			b.Param(3)
		},
		`Builder.Add: an operand has the type F64 where I64 is needed`: func(m M, b B, n, x, p V) {
			b.Add(n, x)
		},
		`Builder.Add: an operand cannot have the type Ptr`: func(m M, b B, n, x, p V) {
			b.Add(p, p)
		},
		`Builder.Not: an operand cannot have the type F64`: func(m M, b B, n, x, p V) {
			b.Not(x)
		},
		`Builder.Neg: an operand has no value`: func(m M, b B, n, x, p V) {
			b.Neg(V{})
		},
		`Builder.Return: an operand belongs to function "f", not to`: func(m M, b B, n, x, p V) {
			m.Func("g", pablo.I64).Return(n)
		},
		`Builder.Int: -1 does not fit the type U64`: func(m M, b B, n, x, p V) {
			b.Int(pablo.U64, -1)
		},
		`Builder.Uint: 128 does not fit the type I8`: func(m M, b B, n, x, p V) {
			b.Uint(pablo.I8, 128)
		},
		`Builder.Float: the type cannot be I32`: func(m M, b B, n, x, p V) {
			b.Float(pablo.I32, 1)
		},
		`Builder.Set: an operand has the type F64 where I64 is needed`: func(m M, b B, n, x, p V) {
			b.Set(b.Var("v", n), x)
		},
		`Builder.Get: the variable was not made by function "f"`: func(m M, b B, n, x, p V) {
			b.Get(pablo.Var{})
		},
		`Builder.Jump: the block was not made by function "f"`: func(m M, b B, n, x, p V) {
			b.Jump(pablo.Block{})
		},
		`Builder.If: an operand has the type I64 where I1 is needed`: func(m M, b B, n, x, p V) {
			b.If(n, nil, nil)
		},
		`Builder.For: the body is nil`: func(m M, b B, n, x, p V) {
			b.For(n, nil)
		},
		`Builder.Load: an operand has the type I64 where Ptr is needed`: func(m M, b B, n, x, p V) {
			b.For(n, func(i V) { b.Load(pablo.I8, i) })
		},
		`Builder.Bitcast: I32 and F64 differ in size`: func(m M, b B, n, x, p V) {
			b.Bitcast(pablo.I32, x)
		},
		`Builder.Local: 0 bytes cannot be added to the frame`: func(m M, b B, n, x, p V) {
			b.Local(0)
		},
		`Builder.Call: the module has nothing named "g" yet`: func(m M, b B, n, x, p V) {
			b.Call("g")
		},
		`Builder.Call: "f" takes 3 arguments, not 1`: func(m M, b B, n, x, p V) {
			b.Call("f", n)
		},
		`Builder.Call: argument 2 of "f" has the type I64 where F64`: func(m M, b B, n, x, p V) {
			b.Call("f", n, n, p)
		},
		`Builder.Call: "d" is data, not a function`: func(m M, b B, n, x, p V) {
			m.Data("d", nil)
			b.Call("d")
		},
		`Builder.Return: function "f" returns I64, not 0 values`: func(m M, b B, n, x, p V) {
			b.Return()
		},
		`Builder.Mul: block "entry" has ended`: func(m M, b B, n, x, p V) {
			b.Trap()
			b.Mul(n, n)
		},
		`Builder.Label: block "l" has been placed already`: func(m M, b B, n, x, p V) {
			l := b.Block("l")
			b.Label(l)
			b.Label(l)
		},
		`Builder.Block: control goes to block "l" of function "f", but`: func(m M, b B, n, x, p V) {
			b.Jump(b.Block("l"))
		},
		`Builder.Block: block "l" of function "f" does not end`: func(m M, b B, n, x, p V) {
			b.Label(b.Block("l"))
		},
		`Module.Func: block "entry" of function "g" does not end`: func(m M, b B, n, x, p V) {
			b.Trap()
			m.Func("g", pablo.Void)
		},
		`Builder.Return: an operand is computed in block "body", which`: func(m M, b B, n, x, p V) {
			b.For(n, func(i V) { n = b.Neg(i) })
			b.Return(n)
		},
		`Builder.Switch: the case 7 is there twice`: func(m M, b B, n, x, p V) {
			c := caseOf(b, 7)
			b.Switch(n, c.To, c, c)
		},
		`Builder.Switch: the case -1 does not fit the type U8`: func(m M, b B, n, x, p V) {
			c := caseOf(b, -1)
			b.Switch(b.Int(pablo.U8, 0), c.To, c)
		},
		`Builder.Min: an operand has the type I64 where F64 is needed`: func(m M, b B, n, x, p V) {
			b.Min(x, n)
		},
		`Builder.Abs: an operand cannot have the type U64`: func(m M, b B, n, x, p V) {
			b.Abs(b.Convert(pablo.U64, n))
		},
		`Builder.Round: an operand cannot have the type I64`: func(m M, b B, n, x, p V) {
			b.Round(n)
		},
		`Builder.Sin: an operand cannot have the type Vector(F64, 2)`: func(m M, b B, n, x, p V) {
			b.Sin(b.Splat(x, 2))
		},
		`Builder.Exp: this needs C's exp, so the module cannot define that name`: func(m M, b B, n, x, p V) {
			m.Data("exp", nil)
			b.Return(b.Convert(pablo.I64, b.Exp(x)))
		},
		`Builder.Splat: no vector has 16 lanes of F64`: func(m M, b B, n, x, p V) {
			b.Splat(x, 16)
		},
		`Builder.Shuffle: there is no lane number 4`: func(m M, b B, n, x, p V) {
			b.Shuffle(b.Splat(x, 2), b.Splat(x, 2), 0, 4)
		},
		`Builder.Lane: an operand has the type I64 where a vector is needed`: func(m M, b B, n, x, p V) {
			b.Lane(n, 0)
		},
		`Builder.Convert: I64 and Vector(F64, 2) differ in their number of lanes`: func(m M, b B, n, x, p V) {
			b.Convert(pablo.I64, b.Splat(x, 2))
		},
		`Builder.Store: an operand cannot have the type Vector(I1, 8)`: func(m M, b B, n, x, p V) {
			b.Store(p, b.Splat(b.Bool(true), 8))
		},
		`Builder.AtomicOr: an atomic operation needs 32 or 64 bits, not the type U8`: func(m M, b B, n, x, p V) {
			b.AtomicOr(p, b.Int(pablo.U8, 1))
		},
		`Builder.NoOverlap: an operand has the type I64 where Ptr is needed`: func(m M, b B, n, x, p V) {
			b.NoOverlap(2, 0)
		},
		`Builder.Fill: an operand has the type I64 where U8 is needed`: func(m M, b B, n, x, p V) {
			b.Fill(p, n, n)
		},
		`Builder.Call: "g" has 2 results: use CallMulti`: func(m M, b B, n, x, p V) {
			m.FuncMulti("g", []pablo.Type{pablo.I8, pablo.I8})
			b.Call("g")
		},
		`Builder.Return: function "g" returns [I8 F64], not 0 values`: func(m M, b B, n, x, p V) {
			m.FuncMulti("g", []pablo.Type{pablo.I8, pablo.F64}).Return()
		},
		`Module.FuncMulti: [I8 Void] cannot be the types of results`: func(m M, b B, n, x, p V) {
			m.FuncMulti("g", []pablo.Type{pablo.I8, pablo.Void})
		},
		`Ref.Field: pablo.Case has no field named "From"`: func(m M, b B, n, x, p V) {
			b.Ref(reflect.TypeFor[*pablo.Case](), p).Field("From").Load()
		},
		`Ref.Index: int is not an array, a slice or a string`: func(m M, b B, n, x, p V) {
			b.Ref(reflect.TypeFor[int](), p).Index(n)
		},
		`Ref.Load: string is not a scalar`: func(m M, b B, n, x, p V) {
			b.Ref(reflect.TypeFor[string](), p).Load()
		},
		`Ref.Store: only Go may write a variable of the type *int`: func(m M, b B, n, x, p V) {
			b.Ref(reflect.TypeFor[*int](), p).Store(p)
		},
		`Ref.Store: a string cannot be written`: func(m M, b B, n, x, p V) {
			b.Ref(reflect.TypeFor[string](), p).Index(n).Store(b.Int(pablo.U8, 0))
		},
	}
	for want, misuse := range cases {
		var m pablo.Module
		b := m.Func("f", pablo.I64, pablo.I64, pablo.F64, pablo.Ptr)
		misuse(&m, b, b.Param(0), b.Param(1), b.Param(2))
		var out bytes.Buffer
		err := pablo.WriteObject(&out, &m, nil)
		got, ok := errors.AsType[*pablo.Error](err)
		if !ok || !strings.HasPrefix(got.Message, want) || out.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %s", err, out.Len(), want)
			continue
		}
		source, err := os.ReadFile("misuse_test.go")
		if err != nil {
			t.Fatal(err)
		}
		// The place must lie between the case's key and its closing brace.
		upToPlace := strings.Join(strings.Split(string(source), "\n")[:got.Line], "\n")
		_, body, found := strings.Cut(upToPlace, want)
		if !strings.HasSuffix(got.File, "/misuse_test.go") || !found || strings.Contains(body, "\n\t\t},") {
			t.Errorf("wrong place: %v", got)
		}
	}
}

func caseOf(b *pablo.Builder, value int64) pablo.Case {
	return pablo.Case{Value: value, To: b.Block("case")}
}

// monkey calls a Builder's methods with arguments of the right Go types, and no other care.
type monkey struct {
	*rand.Rand
	made map[reflect.Type][]reflect.Value
}

func (k *monkey) argument(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch made := k.made[t]; {
	case k.IntN(40) == 0: // the zero value
	case len(made) > 0:
		return made[k.IntN(len(made))]
	case v.CanInt():
		v.SetInt(k.Int64N(6) - 1)
	case v.CanUint():
		v.SetUint(k.Uint64N(15))
	case t.Kind() == reflect.String:
		v.SetString([]string{"f", "data", "other"}[k.IntN(3)])
	case t.Kind() == reflect.Func:
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value { return args[:t.NumOut()] })
	case t.Kind() == reflect.Slice:
		for range k.IntN(3) {
			v = reflect.Append(v, k.argument(t.Elem()))
		}
	case t == reflect.TypeFor[pablo.Case]():
		v.Field(0).Set(k.argument(v.Field(0).Type()))
		v.Field(1).Set(k.argument(v.Field(1).Type()))
	}
	return v
}

func (k *monkey) call(b *pablo.Builder, method int) {
	f := reflect.ValueOf(b).Method(method)
	var args []reflect.Value
	for in := range f.Type().Ins() {
		args = append(args, k.argument(in))
	}
	invoke := f.Call
	if f.Type().IsVariadic() {
		invoke = f.CallSlice
	}
	for _, result := range invoke(args) {
		k.made[result.Type()] = append(k.made[result.Type()], result)
	}
}

// The monkey makes one call for each seed.
func monkeyModule(seeds []uint64) *pablo.Module {
	var m pablo.Module
	m.Data("data", []byte("data"))
	b := m.Func("f", pablo.I64, pablo.I64, pablo.Ptr)
	k := monkey{made: map[reflect.Type][]reflect.Value{
		reflect.TypeFor[pablo.Value](): {reflect.ValueOf(b.Param(0)), reflect.ValueOf(b.Param(1))},
	}}
	for _, seed := range seeds {
		k.Rand = rand.New(rand.NewPCG(seed, 0))
		k.call(b, k.IntN(reflect.TypeOf(b).NumMethod()))
	}
	b.Label(b.Block("last"))
	for _, v := range k.made[reflect.TypeFor[pablo.Value]()] {
		if v := v.Interface().(pablo.Value); v.Type() != pablo.Void && len(seeds)%2 == 0 {
			b.Store(b.Offset(b.Param(1), 8*k.IntN(100)), v)
		}
	}
	b.Return(b.Param(0))
	return &m
}

// A call that the module accepts is kept, so the functions grow.
func TestAnyCallsGiveCodeOrAnError(t *testing.T) {
	accepted := 0
	for round := range uint64(16) {
		var seeds []uint64
		for i := range uint64(300) {
			longer := append(seeds, round<<32|i)
			code, err := pablo.Compile(monkeyModule(longer), &pablo.Options{
				Effort: pablo.Effort(i % 3), Safepoints: i%2 == 0, Verify: true,
			})
			if err == nil {
				_ = code.Close()
				seeds = longer
			} else if _, ok := errors.AsType[*pablo.Error](err); !ok {
				t.Fatalf("seeds %#x: %v", longer, err)
			}
		}
		accepted += len(seeds)
	}
	if accepted < 250 {
		t.Errorf("only %d calls were accepted", accepted)
	}
}

func TestBuilderWithoutAModuleDoesNothing(t *testing.T) {
	k := monkey{rand.New(rand.NewPCG(1, 1)), map[reflect.Type][]reflect.Value{}}
	var none *pablo.Module
	for _, b := range []*pablo.Builder{nil, {}, none.Func("f", pablo.Void, pablo.I64)} {
		for method := range 10 * reflect.TypeOf(b).NumMethod() {
			k.call(b, method/10)
		}
	}
	for _, v := range k.made[reflect.TypeFor[pablo.Value]()] {
		if !v.IsZero() {
			t.Fatalf("made the value %v", v)
		}
	}
	for _, source := range []pablo.Source{nil, none} {
		if err := pablo.WriteAssembly(io.Discard, source, nil); err == nil {
			t.Errorf("compiled %#v", source)
		}
	}
}
