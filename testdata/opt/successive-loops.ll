; A loop is vectorized with a schedule and an alias analysis that are older than the changes to the loops around it.

; The second loop starts from %i + 7, which only the early exit of the first had needed.
; CHECK @shared_start: Splat <2 x i64>
define i64 @shared_start(ptr %a, ptr %b, i64 %n, i64 %m) noinline {
entry:
  br label %first
first:
  %i = phi i64 [0, %entry], [%i.next, %fill]
  %stops = icmp eq i64 %i, %m
  br i1 %stops, label %early, label %fill
fill:
  %at = getelementptr i64, ptr %a, i64 %i
  store i64 %i, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %n
  br i1 %more, label %first, label %between
early:
  %result = add i64 %i, 7
  store volatile i64 %result, ptr %a
  ret i64 %result
between:
  store volatile i64 0, ptr %a
  br label %second
second:
  %j = phi i64 [7, %between], [%j.next, %second]
  %to = getelementptr i64, ptr %b, i64 %j
  %value = add i64 %j, %i
  store i64 %value, ptr %to
  %j.next = add i64 %j, 1
  %again = icmp ne i64 %j.next, %n
  br i1 %again, label %second, label %done
done:
  ret i64 0
}

; Where the first loop has got to is within the array that the second changes.
; CHECK @end_pointer: Load <4 x i32>
define void @end_pointer(ptr noalias %a, i32 %n, i64 %m) noinline {
entry:
  br label %first
first:
  %at = phi ptr [%a, %entry], [%end, %first]
  %i = phi i32 [0, %entry], [%i.next, %first]
  store i32 %i, ptr %at
  %end = getelementptr i32, ptr %at, i64 1
  %i.next = add i32 %i, 1
  %more = icmp ne i32 %i.next, %n
  br i1 %more, label %first, label %second
second:
  %j = phi i64 [0, %first], [%j.next, %second]
  %to = getelementptr i32, ptr %a, i64 %j
  %old = load i32, ptr %to
  %step = load i32, ptr %end
  %new = add i32 %old, %step
  store i32 %new, ptr %to
  %j.next = add i64 %j, 1
  %again = icmp ne i64 %j.next, %m
  br i1 %again, label %second, label %done
done:
  ret void
}

@longs = global [64 x i64] zeroinitializer
@others = global [64 x i64] zeroinitializer
@ints = global [128 x i32] zeroinitializer

define i32 @main() {
  call i64 @shared_start(ptr @longs, ptr @others, i64 64, i64 100)
  %long = load i64, ptr getelementptr (i64, ptr @others, i64 10)
  %long.right = icmp eq i64 %long, 73
  store i32 1, ptr getelementptr (i32, ptr @ints, i64 32)
  call void @end_pointer(ptr @ints, i32 32, i64 128)
  %int = load i32, ptr getelementptr (i32, ptr @ints, i64 100)
  %int.right = icmp eq i32 %int, 2
  %right = and i1 %long.right, %int.right
  %status = select i1 %right, i32 0, i32 1
  ret i32 %status
}
