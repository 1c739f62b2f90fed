; Aggregates as values, wide switches, va_arg, vectors of pointers, and the syntax of older clangs.
%pair = type { i32, { double, [2 x i8] }, {} }

@table = global [4 x i32] [i32 10, i32 20, i32 30, i32 40], align 16

declare void @exit(i32) nounwind
declare void @llvm.va_start(ptr)
declare void @llvm.trap()
declare void @llvm.dbg.value(metadata, metadata, metadata)

define internal void @check(i32 %number, i64 %got, i64 %want) {
  %ok = icmp eq i64 %got, %want
  br i1 %ok, label %"all }good", label %bad, !prof !0
"all }good": ; a brace in a comment {
  ret void
bad:
  invoke void @exit(i32 %number) to label %after unwind label %pad
after:
  call void @llvm.trap()
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

define internal %pair @step(%pair %p, i1 %reset) noinline {
  %n = extractvalue %pair %p, 0
  %more = add i32 %n, 1
  %q = insertvalue %pair %p, i32 %more, 0
  %bytes = extractvalue %pair %q, 1, 1
  %low = extractvalue [2 x i8] %bytes, 0
  %twice = shl i8 %low, 1
  %r = insertvalue %pair %q, i8 %twice, 1, 1, 0
  %chosen = select i1 %reset, %pair zeroinitializer, %pair %r
  %frozen = freeze %pair %chosen
  ret %pair %frozen
}

define internal i64 @aggregates() {
  %slot = alloca %pair
  br label %loop
loop:
  %p = phi %pair [ { i32 0, { double, [2 x i8] } { double 2.5e+00, [2 x i8] c"\01\07" }, {} undef }, %0 ], [ %next, %loop ]
  %next = call %pair @step(%pair %p, i1 false)
  %n = extractvalue %pair %next, 0
  %again = icmp ult i32 %n, 5
  br i1 %again, label %loop, label %done
done:
  store %pair %p, ptr %slot
  %at = getelementptr %pair, ptr %slot, i32 0, i32 1, i32 1
  %bytes = load i16, ptr %at
  %wide = zext i16 %bytes to i64
  ret i64 %wide
}

define internal i64 @wide_switch(i128) noinline {
  switch i128 %0, label %3 [
    i128 18446744073709551617, label %2
    i128 -1, label %2
    i128 1, label %4
    i128 5, label %3
  ]
  br label %4
  br label %4
  phi i64 [ 1, %1 ], [ 2, %2 ], [ 3, %3 ]
  ret i64 %5
}

define internal i64 @sum(i32 %count, ...) {
entry:
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %integer = va_arg ptr %list, i64
  %real = va_arg ptr %list, double
  %factor = fptosi double %real to i64
  %term = mul i64 %integer, %factor
  %more = add i64 %total, %term
  call void @llvm.dbg.value(metadata i64 %more, metadata !0, metadata !DIExpression())
  %fewer = sub i32 %left, 1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %more
}

define internal i64 @gather(<2 x i8> %indices) noinline {
  %pointers = getelementptr [4 x i32], ptr @table, i64 1, <2 x i8> %indices
  %second = extractelement <2 x ptr> %pointers, i1 1
  %value = load i32, ptr %second
  %wide = sext i32 %value to i64
  ret i64 %wide
}

; An alloca that is read with two types stays in memory.
define internal i64 @punned(double %x) {
  %slot = alloca double
  store double %x, ptr %slot
  %bits = load i64, ptr %slot
  ret i64 %bits
}

define i32 @main() {
  %a = call i64 @aggregates()
  call void @check(i32 1, i64 %a, i64 1808)
  %b = call i64 @wide_switch(i128 18446744073709551617)
  call void @check(i32 2, i64 %b, i64 2)
  %c = call i64 @wide_switch(i128 1)
  call void @check(i32 3, i64 %c, i64 1)
  %d = call i64 @wide_switch(i128 18446744073709551615)
  call void @check(i32 4, i64 %d, i64 3)
  %e = call i64 (i32, ...) @sum(i32 10, i64 1, double 1.0, i64 2, double 2.0, i64 3, double 3.0, i64 4, double 4.0, i64 5, double 5.0,
                                i64 6, double 6.0, i64 7, double 7.0, i64 8, double 8.0, i64 9, double 9.0, i64 10, double 10.0)
  call void @check(i32 5, i64 %e, i64 385)
  %f = call i64 @gather(<2 x i8> <i8 -1, i8 -3>)
  call void @check(i32 6, i64 %f, i64 20)
  %g = call i64 @punned(double -2.0)
  call void @check(i32 7, i64 %g, i64 u0xC000000000000000)
  call void @check(i32 8, i64 and (i64 ptrtoint (ptr @table to i64), i64 15), i64 0)
  call void @check(i32 9, i64 select (i1 icmp eq (ptr @table, ptr null), i64 1, i64 zext (i8 -1 to i64)), i64 255)
  ret i32 0
}

!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
