; The product overflows in the first four iterations, where nothing uses it. Its later values are right.
@limit = global i32 2147485

define void @fill(ptr noalias %out, i32 %k, i64 %n) noinline {
entry:
  %limit = load i32, ptr @limit
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i1, %loop]
  %t = phi i32 [0, %entry], [%t1, %loop]
  %left = sub nsw i32 %k, %t
  %tens = mul nsw i32 %left, 10
  %more = add nsw i32 %tens, %k
  %less = sub nsw i32 %more, %limit
  %product = mul nsw i32 %less, 100
  %wide = sext i32 %product to i64
  %fits = icmp sge i32 %t, 4
  %value = select i1 %fits, i64 %wide, i64 0
  %at = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %value, ptr %at
  %i1 = add nuw nsw i64 %i, 1
  %t1 = add nsw i32 %t, 1
  %last = icmp eq i64 %i1, %n
  br i1 %last, label %done, label %loop
done:
  ret void
}

define i32 @main() {
  %out = alloca [64 x i64]
  call void @fill(ptr %out, i32 2147485, i64 64)
  %at = getelementptr i64, ptr %out, i64 40
  %value = load i64, ptr %at
  %wrong = icmp ne i64 %value, 2147445000
  %status = zext i1 %wrong to i32
  ret i32 %status
}
