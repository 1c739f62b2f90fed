; What one iteration stores and the next loads stays in a register.
@a = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]
@b = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]
@c = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]

; CHECK-1 @previous: Load
; CHECK-NOT @previous: Load .* at %loop
define i32 @previous(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [1, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i32, ptr %p, i64 %i
  %behind = getelementptr i32, ptr %at, i64 -1
  %x = load i32, ptr %behind
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  %sum1 = xor i32 %sum, %x
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; CHECK @earlier: Load i32 .* at %loop
define i32 @earlier(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [2, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i32, ptr %p, i64 %i
  %behind = getelementptr i32, ptr %at, i64 -2
  %x = load i32, ptr %behind
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  %sum1 = xor i32 %sum, %x
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; The other store may hit the same place.
; CHECK @spoiled: Load i32 .* at %loop
define i32 @spoiled(ptr %p, i64 %n, ptr %q) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [1, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i32, ptr %p, i64 %i
  %behind = getelementptr i32, ptr %at, i64 -1
  %x = load i32, ptr %behind
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  store i32 8, ptr %q
  %sum1 = xor i32 %sum, %x
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

define i32 @main() {
  %got1 = call i32 @previous(ptr @a, i64 5)
  %ok1 = icmp eq i32 %got1, 16
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @earlier(ptr @b, i64 5)
  %ok2 = icmp eq i32 %got2, 0
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @spoiled(ptr @c, i64 5, ptr getelementptr (i32, ptr @c, i64 2))
  %ok3 = icmp eq i32 %got3, 18
  %status3 = select i1 %ok3, i32 %status2, i32 3
  ret i32 %status3
}
