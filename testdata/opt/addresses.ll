; The invariant part of an index joins the base, outside the loop.
@a = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]

; CHECK @row: Shl i64 %k
define i32 @row(ptr %p, i64 %n, i64 %k) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %index = add i64 %i, %k
  %at = getelementptr i32, ptr %p, i64 %index
  %x = load i32, ptr %at
  %scaled = mul i32 %sum, 10
  %sum1 = add i32 %scaled, %x
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; Both parts vary.
; CHECK-1 @skipping: Shl i64
define i32 @skipping(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %half = lshr i64 %i, 1
  %index = add i64 %i, %half
  %at = getelementptr i32, ptr %p, i64 %index
  %x = load i32, ptr %at
  %scaled = mul i32 %sum, 10
  %sum1 = add i32 %scaled, %x
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

define i32 @main() {
  %got1 = call i32 @row(ptr @a, i64 3, i64 2)
  %ok1 = icmp eq i32 %got1, 345
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @skipping(ptr @a, i64 4)
  %ok2 = icmp eq i32 %got2, 1245
  %status2 = select i1 %ok2, i32 %status1, i32 2
  ret i32 %status2
}
