; Three-way comparisons, as <=> and Ord::cmp make them, and others that the standard libraries wrap up.

declare i8 @llvm.scmp.i8.i32(i32, i32)
declare i8 @llvm.ucmp.i8.i32(i32, i32)

define internal i8 @order(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %apart = select i1 %less, i8 -1, i8 1
  %same = icmp eq i32 %a, %b
  %r = select i1 %same, i8 0, i8 %apart
  ret i8 %r
}

; CHECK-1 @at_most: Cmp
; CHECK-NOT @at_most: Select|Sub|And|Or
define i1 @at_most(i32 %a, i32 %b) noinline {
  %o = call i8 @order(i32 %a, i32 %b)
  %r = icmp sle i8 %o, 0
  ret i1 %r
}

; CHECK-1 @above: Cmp
; CHECK-NOT @above: Select|Sub|And|Or
define i1 @above(i32 %a, i32 %b) noinline {
  %o = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %r = icmp eq i8 %o, 1
  ret i1 %r
}

; A signed and an unsigned order are two tests.
; CHECK-2 @both_ways: Cmp
define i1 @both_ways(i32 %a, i32 %b) noinline {
  %s = icmp slt i32 %a, %b
  %u = icmp ugt i32 %a, %b
  %r = and i1 %s, %u
  ret i1 %r
}

define internal i8 @pair_order(ptr %p, ptr %q) {
entry:
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %first = call i8 @order(i32 %a, i32 %b)
  %tie = icmp eq i8 %first, 0
  br i1 %tie, label %next, label %done
next:
  %p1 = getelementptr i32, ptr %p, i64 1
  %q1 = getelementptr i32, ptr %q, i64 1
  %c = load i32, ptr %p1
  %d = load i32, ptr %q1
  %second = call i8 @llvm.scmp.i8.i32(i32 %c, i32 %d)
  br label %done
done:
  %r = phi i8 [ %first, %entry ], [ %second, %next ]
  ret i8 %r
}

; CHECK-NOT @pair_less: i8
define i1 @pair_less(ptr %p, ptr %q) noinline {
  %o = call i8 @pair_order(ptr %p, ptr %q)
  %r = icmp slt i8 %o, 0
  ret i1 %r
}

; The number is wanted too.
; CHECK @pair_kept: Phi i8
; CHECK-NOT @pair_kept: Phi i1
define i1 @pair_kept(ptr %p, ptr %q, ptr %out) noinline {
  %o = call i8 @pair_order(ptr %p, ptr %q)
  store i8 %o, ptr %out
  %r = icmp slt i8 %o, 0
  ret i1 %r
}

; A variadic function is inlined unless it reads its list.
define internal i32 @ignores(i32 %x, ...) {
  ret i32 %x
}

define internal i32 @reads(i32 %x, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %none = icmp eq i32 %x, 0
  br i1 %none, label %empty, label %some
some:
  %v = va_arg ptr %list, i32
  ret i32 %v
empty:
  ret i32 0
}

; CHECK-NOT @variadic: @ignores
; CHECK-2 @variadic: Call .*@reads
define i32 @variadic(i32 %x, i32 %zero) noinline {
  %a = call i32 (i32, ...) @ignores(i32 %x)
  %b = call i32 (i32, ...) @reads(i32 %zero)
  %c = call i32 (i32, ...) @reads(i32 1, i32 %a)
  %r = add i32 %b, %c
  ret i32 %r
}

; Each of four numbers takes the values from -2 to 1.
define i32 @main() {
entry:
  %p = alloca [2 x i32]
  %q = alloca [2 x i32]
  %out = alloca i8
  %p1 = getelementptr i32, ptr %p, i64 1
  %q1 = getelementptr i32, ptr %q, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %good ]
  %ia = shl i32 %i, 24
  %ib = shl i32 %i, 26
  %ic = shl i32 %i, 28
  %id = shl i32 %i, 30
  %a = ashr i32 %ia, 30
  %b = ashr i32 %ib, 30
  %c = ashr i32 %ic, 30
  %d = ashr i32 %id, 30
  store i32 %a, ptr %p
  store i32 %b, ptr %q
  store i32 %c, ptr %p1
  store i32 %d, ptr %q1
  %a8 = mul i32 %a, 8
  %b8 = mul i32 %b, 8
  %left = add i32 %a8, %c
  %right = add i32 %b8, %d
  %want1 = icmp sle i32 %a, %b
  %want2 = icmp ugt i32 %a, %b
  %onlyA = icmp slt i32 %a, 0
  %notB = icmp sge i32 %b, 0
  %want3 = and i1 %onlyA, %notB
  %want4 = icmp slt i32 %left, %right
  %got1 = call i1 @at_most(i32 %a, i32 %b)
  %got2 = call i1 @above(i32 %a, i32 %b)
  %got3 = call i1 @both_ways(i32 %a, i32 %b)
  %got4 = call i1 @pair_less(ptr %p, ptr %q)
  %got5 = call i1 @pair_kept(ptr %p, ptr %q, ptr %out)
  %got6 = call i32 @variadic(i32 %i, i32 0)
  %bad1 = xor i1 %got1, %want1
  %bad2 = xor i1 %got2, %want2
  %bad3 = xor i1 %got3, %want3
  %bad4 = xor i1 %got4, %want4
  %bad5 = xor i1 %got5, %want4
  %bad6 = icmp ne i32 %got6, %i
  %any2 = or i1 %bad1, %bad2
  %any3 = or i1 %any2, %bad3
  %any4 = or i1 %any3, %bad4
  %any5 = or i1 %any4, %bad5
  %any = or i1 %any5, %bad6
  br i1 %any, label %fail, label %good
good:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %pass
fail:
  ret i32 1
pass:
  ret i32 0
}
