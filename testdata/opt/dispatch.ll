; A computed goto tests no range, and each of an interpreter's operations has its own jump to the next.
; AFTER: emit
; CHECK-NOT @run: cmp
; CHECK-5 @run: jmp\s+\*
@operations = internal constant [5 x ptr] [
  ptr blockaddress(@run, %add), ptr blockaddress(@run, %triple), ptr blockaddress(@run, %flip),
  ptr blockaddress(@run, %halve), ptr blockaddress(@run, %stop)]
@program = global [8 x i8] c"\00\01\00\02\01\03\00\04"

define i32 @run(ptr %start) noinline {
entry:
  br label %next
next:
  %at = phi ptr [ %start, %entry ], [ %after, %add ], [ %after, %triple ], [ %after, %flip ], [ %after, %halve ]
  %x = phi i32 [ 1, %entry ], [ %sum, %add ], [ %product, %triple ], [ %flipped, %flip ], [ %half, %halve ]
  %code = load i8, ptr %at
  %after = getelementptr i8, ptr %at, i64 1
  %index = zext i8 %code to i64
  %slot = getelementptr ptr, ptr @operations, i64 %index
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %add, label %triple, label %flip, label %halve, label %stop]
add:
  %sum = add i32 %x, 7
  br label %next
triple:
  %product = mul i32 %x, 3
  br label %next
flip:
  %flipped = xor i32 %x, 5
  br label %next
halve:
  %half = lshr i32 %x, 1
  br label %next
stop:
  ret i32 %x
}

define i32 @main() {
  %r = call i32 @run(ptr @program)
  %wrong = sub i32 %r, 46
  ret i32 %wrong
}
