; Loops whose memory is in several slices.

; AFTER: vectorize
; CHECK @exchange: Load <\d+ x i32>
define void @exchange(ptr noalias %a, ptr noalias %b, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %a, i64 %i
  %q = getelementptr i32, ptr %b, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  store i32 %y, ptr %p
  store i32 %x, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @copy: MemCopy|Load <\d+ x i32>
define void @copy(ptr noalias %a, ptr noalias %b, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %a, i64 %i
  %q = getelementptr i32, ptr %b, i64 %i
  %x = load i32, ptr %q
  store i32 %x, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The store that the next iteration reads is the last only of its own slice.
; AFTER: optimize
; CHECK @sums: Phi i32
define void @sums(ptr noalias %a, ptr noalias %b, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %a, i64 %i
  %after = getelementptr i32, ptr %p, i64 1
  %q = getelementptr i32, ptr %b, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr %after
  store i32 %x, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

@a = global [40 x i32] zeroinitializer
@b = global [40 x i32] zeroinitializer

define i32 @main() {
  %a36 = getelementptr i32, ptr @a, i64 36
  %a37 = getelementptr i32, ptr @a, i64 37
  %b2 = getelementptr i32, ptr @b, i64 2
  %a2 = getelementptr i32, ptr @a, i64 2
  store i32 5, ptr %a2
  store i32 7, ptr %a36
  call void @exchange(ptr @a, ptr @b, i64 37) ; b has 5 and 7
  call void @sums(ptr @a, ptr @b, i64 37)     ; a ends in 5, 12, and b in 5
  %total = load i32, ptr %a37
  store i32 100, ptr %b2
  call void @copy(ptr @a, ptr @b, i64 37)
  %early = load i32, ptr %a2
  %late = load i32, ptr %a36
  %both = add i32 %early, %late
  %all = add i32 %both, %total
  %status = sub i32 %all, 117
  ret i32 %status
}
