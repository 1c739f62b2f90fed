// Libc has compiled code call the C library, which calls it back, and so reaches Go.
package main

// #include <stdio.h>
// #include <stdlib.h>
// static void *const sorter = qsort, *const printer = snprintf;
// static void *address(int i) { return i ? printer : sorter; }
import "C"

import (
	"fmt"
	"log"
	"runtime"

	"pablo"
)

const text = `
@format = constant [17 x i8] c"%ld sorted, %.1f\00"
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @descending(ptr, ptr)

define i32 @sort(ptr %xs, i64 %n, ptr %out, i64 %room) {
  call void @qsort(ptr %xs, i64 %n, i64 8, ptr @descending)
  %length = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %out, i64 %room, ptr @format, i64 %n, double 2.5)
  ret i32 %length
}`

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	code := check(pablo.Compile(pablo.LLVM{Text: text}, &pablo.Options{Imports: &pablo.Imports{
		"qsort": uintptr(C.address(0)), "snprintf": uintptr(C.address(1)),
		"descending": func(x, y *int) int32 {
			runtime.GC()
			return int32(*y - *x)
		},
	}}))
	sort := check(pablo.Bind[func([]int, []byte) int32](check(code.Func("sort"))))
	xs, out := []int{3, 9, 1, 5}, make([]byte, 64)
	length := sort(xs, out)
	fmt.Println(xs, string(out[:length]))
}
