; What every random function calls: fill gives it memory to work on, and hash sums that up.

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @fill(ptr %m, i64 %a, i64 %b, i64 %c) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %x = phi i64 [%a, %entry], [%y, %loop]
  %y = phi i64 [%b, %entry], [%z, %loop]
  %z = phi i64 [%c, %entry], [%mixed, %loop]
  %p = getelementptr i64, ptr %m, i64 %i
  store i64 %x, ptr %p
  %mixed = sub i64 %x, %y
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @hash(ptr %m, i64 %seed) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %h = phi i64 [%seed, %entry], [%sum, %loop]
  %p = getelementptr i64, ptr %m, i64 %i
  %word = load i64, ptr %p
  %high = lshr i64 %h, 29
  %folded = xor i64 %h, %high
  %scaled = mul i64 %folded, -7046029254386353131
  %sum = add i64 %scaled, %word
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret i64 %sum
}
