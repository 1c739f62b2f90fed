; A loop that tests an invariant condition gets a copy for each answer.
@a = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]
@b = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]

; AFTER: unswitch
; CHECK-2 @invariant: Load
define i32 @invariant(ptr %p, i64 %n, i32 %mode) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %clears = icmp eq i32 %mode, 3
  br i1 %clears, label %clear, label %latch
clear:
  store i32 0, ptr %at
  br label %latch
latch:
  %scaled = mul i32 %sum, 10
  %sum1 = add i32 %scaled, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; CHECK-1 @varying: Load
define i32 @varying(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %clears = icmp eq i32 %x, 3
  br i1 %clears, label %clear, label %latch
clear:
  store i32 0, ptr %at
  br label %latch
latch:
  %scaled = mul i32 %sum, 10
  %sum1 = add i32 %scaled, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

define i32 @main() {
  %got1 = call i32 @invariant(ptr @a, i64 4, i32 0)
  %ok1 = icmp eq i32 %got1, 1234
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @invariant(ptr @a, i64 2, i32 3)
  %ok2 = icmp eq i32 %got2, 12
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @invariant(ptr @a, i64 4, i32 0)
  %ok3 = icmp eq i32 %got3, 34
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @varying(ptr @b, i64 4)
  %ok4 = icmp eq i32 %got4, 1234
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @varying(ptr @b, i64 4)
  %ok5 = icmp eq i32 %got5, 1204
  %status5 = select i1 %ok5, i32 %status4, i32 5
  ret i32 %status5
}
