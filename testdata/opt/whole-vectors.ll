; Vectors that C builds, copies or reads a lane at a time stay whole.

; CHECK-NOT @accumulate: Load|Store
; CHECK-1 @accumulate: Phi <4 x i64>
; CHECK-NOT @accumulate: Phi i64
define i64 @accumulate(i64 %seed, i32 %count) noinline {
entry:
  %sums = alloca [4 x i64], align 32
  %copy = alloca [4 x i64], align 32
  store <4 x i64> splat (i64 1), ptr %sums
  %third = getelementptr i64, ptr %sums, i64 2
  store i64 %seed, ptr %third
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %sums, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %sums, ptr %copy, i64 32, i1 false)
  %v = load <4 x i64>, ptr %sums
  %w = add <4 x i64> %v, %v
  store <4 x i64> %w, ptr %sums
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %upper = getelementptr i8, ptr %sums, i64 20
  %half = load i32, ptr %upper
  %first = load i64, ptr %sums
  %wide = zext i32 %half to i64
  %r = add i64 %wide, %first
  ret i64 %r
}

; CHECK @spread: Splat
; CHECK-NOT @spread: Insert|Mul
define <4 x i32> @spread(i32 %x) noinline {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 %x, i32 1
  %c = insertelement <4 x i32> %b, i32 %x, i32 2
  %d = insertelement <4 x i32> %c, i32 %x, i32 3
  %k = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 9, i32 1
  %back = shufflevector <4 x i32> %k, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %products = mul <4 x i32> %k, %back
  %r = add <4 x i32> %d, %products
  ret <4 x i32> %r
}

; CHECK @partly: Insert
define <4 x i32> @partly(i32 %x) noinline {
  %a = insertelement <4 x i32> splat (i32 5), i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 %x, i32 1
  %c = insertelement <4 x i32> %b, i32 %x, i32 3
  %d = insertelement <4 x i32> %c, i32 5, i32 1
  ret <4 x i32> %d
}

define i32 @main() {
  %sum = call i64 @accumulate(i64 12884901888, i32 3)
  %v = call <4 x i32> @spread(i32 100)
  %w = call <4 x i32> @partly(i32 7)
  %both = add <4 x i32> %v, %w
  %wrong = icmp ne <4 x i32> %both, <i32 111, i32 132, i32 132, i32 111>
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %wrong)
  %differs = icmp ne i64 %sum, 32
  %failed = or i1 %any, %differs
  %status = zext i1 %failed to i32
  ret i32 %status
}
