package pablo_test

import (
	"fmt"
	"log"
	"reflect"

	"pablo"
)

// Compiled code finds its way through Go's own data.
func ExampleRef() {
	type order struct {
		Item  string
		Price float64
	}
	var m pablo.Module
	m.Data("tea", []byte("tea"))
	b := m.Func("spent on tea", pablo.F64, pablo.Ptr, pablo.I64)
	first, total := b.Ref(reflect.TypeFor[order](), b.Param(0)), b.Var("total", b.Float(pablo.F64, 0))
	b.For(b.Param(1), func(i pablo.Value) {
		item, price := first.Next(i).Field("Item"), first.Next(i).Field("Price")
		b.If(b.EqualBytes(item.Elem().Address(), item.Len(), b.Address("tea"), b.Int(pablo.I64, 3)), func() {
			b.Set(total, b.Add(b.Get(total), price.Load()))
		}, nil)
	})
	b.Return(b.Get(total))

	code, err := pablo.Compile(&m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	f, err := code.Func("spent on tea")
	if err != nil {
		panic(err)
	}
	spent, err := pablo.Bind[func([]order) float64](f)
	if err != nil {
		panic(err)
	}
	fmt.Println(spent([]order{{"tea", 2}, {"pot", 30}, {"teapot", 9}, {"tea", 1.5}}))
	// Output: 3.5
}
