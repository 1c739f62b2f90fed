; Branches in a vector loop become masks, and strides become shuffles. Safepoints hinder neither.

; CPU: x86-64-v3
; SAFEPOINTS: on
; CHECK-1 @keep_positive: SafePoint
; CHECK @keep_positive: MaskedStore
define void @keep_positive(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %keep, label %latch
keep:
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %x, ptr %q
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @mono: Shuffle <8 x i32>
define void @mono(ptr noalias %to, ptr noalias %stereo, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr [2 x i32], ptr %stereo, i64 %i
  %beside = getelementptr i32, ptr %p, i64 1
  %left = load i32, ptr %p
  %right = load i32, ptr %beside
  %x = sub i32 %left, %right
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %x, ptr %q
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @weigh: Mul <8 x i32>
define i32 @weigh(ptr %from, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [%n, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %next = add nsw i32 %i, -1
  %p = getelementptr i32, ptr %from, i32 %next
  %x = load i32, ptr %p
  %term = mul i32 %x, %i
  %more = add i32 %sum, %term
  %again = icmp sgt i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; CHECK @steps: Add <8 x i32>
define void @steps(ptr %to, i32 %first, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %x = phi i32 [%first, %entry], [%y, %loop]
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %x, ptr %q
  %y = add i32 %x, 3
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A loop that only counts is not run, however long it is.
define i64 @only_counts(i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %x = phi i64 [5, %entry], [%y, %loop]
  %y = add i64 %x, 7
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %y
}
; CHECK @only_counts: Mul i64 .*, 7

@from = global [90 x i32] zeroinitializer
@to = global [90 x i32] zeroinitializer

define i32 @main() {
  call void @steps(ptr @from, i32 -100, i64 90)
  call void @keep_positive(ptr @to, ptr @from, i64 77)
  ; The sum of (3i - 100)(i + 1) from 34 to 76.
  %kept = call i32 @weigh(ptr @to, i32 90)
  %a = xor i32 %kept, 176386
  call void @mono(ptr @to, ptr @from, i64 45)
  %mixed = call i32 @weigh(ptr @to, i32 45)
  %b = xor i32 %mixed, -3105
  %count = call i64 @only_counts(i64 1000)
  %short = trunc i64 %count to i32
  %c = xor i32 %short, 7005
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  ret i32 %abc
}
