; A computed goto tests no range, and each of an interpreter's operations has its own jump to the next.
; It indexes the jump table itself, and not the table of labels.
; AFTER: emit
; CHECK-NOT @run: cmp
; CHECK-NOT @run: operations
; CHECK-5 @run: jmp\s+\*
@operations = internal constant [6 x ptr] [
  ptr blockaddress(@run, %add), ptr blockaddress(@run, %triple), ptr blockaddress(@run, %flip),
  ptr blockaddress(@run, %halve), ptr blockaddress(@run, %stop), ptr blockaddress(@run, %triple)]
@program = global [8 x i8] c"\00\01\00\02\05\03\00\04"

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

@steps = internal constant [5 x ptr] [
  ptr blockaddress(@walk, %d), ptr blockaddress(@walk, %c), ptr blockaddress(@walk, %b),
  ptr blockaddress(@walk, %a), ptr blockaddress(@walk, %e)]

; One way brings a label that it has not looked up.
; CHECK-NOT @walk: steps
define i32 @walk(i64 %i) noinline {
entry:
  %direct = icmp slt i64 %i, 0
  br i1 %direct, label %go, label %look
look:
  %slot = getelementptr inbounds ptr, ptr @steps, i64 %i
  %found = load ptr, ptr %slot
  br label %go
go:
  %target = phi ptr [ blockaddress(@walk, %b), %entry ], [ %found, %look ]
  indirectbr ptr %target, [label %a, label %b, label %c, label %d, label %e]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
d:
  ret i32 4
e:
  ret i32 5
}

define i32 @main() {
  %r = call i32 @run(ptr @program)
  %b = call i32 @walk(i64 -1)
  %d = call i32 @walk(i64 0)
  %product = mul i32 %b, %d
  %all = mul i32 %r, %product
  %wrong = sub i32 %all, 368
  ret i32 %wrong
}
