; A call leaves the slice of a private object as it is, so the loads of two unrolled rounds read one state.
; The first may serve for the second, but the second comes too late for the users of the first.

@seen = global i32 0
@total = global i32 0

define void @note() noinline {
  %seen = load i32, ptr @seen
  %total = load i32, ptr @total
  %shifted = mul i32 %total, 1000
  %next = add i32 %shifted, %seen
  store i32 %next, ptr @total
  ret void
}

; CHECK-1 @twice: Load
define void @twice(i64 %i, i32 %n) noinline {
entry:
  %row = alloca [2 x i32]
  store i32 %n, ptr %row
  %second = getelementptr inbounds i32, ptr %row, i64 1
  store i32 617, ptr %second
  %at = getelementptr inbounds i32, ptr %row, i64 %i
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%k1, %loop]
  call void @note()
  %k1 = add i32 %k, 1
  %more = icmp slt i32 %k1, %n
  br i1 %more, label %loop, label %test
test:
  %round = phi i32 [0, %loop], [%round1, %unrolled]
  %again = icmp slt i32 %round, 2
  br i1 %again, label %unrolled, label %done
unrolled:
  %cell = load i32, ptr %at
  %sum = add i32 %cell, %round
  store i32 %sum, ptr @seen
  call void @note()
  %round1 = add i32 %round, 1
  br label %test
done:
  ret void
}

define i32 @main() {
  call void @twice(i64 1, i32 3)
  %total = load i32, ptr @total
  %wrong = icmp ne i32 %total, 617618
  %status = zext i1 %wrong to i32
  ret i32 %status
}
