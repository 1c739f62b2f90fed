; Instructions with a rounding mode and a mask, for the round trip through MinIR. Running them would need AVX-512.

define void @rounded(ptr %p, i16 %mask) #0 {
  %a = load <16 x float>, ptr %p
  %sum = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %a, <16 x float> %a, i32 9)
  %r = call <16 x i32> @llvm.x86.avx512.mask.cvttps2dq.512(<16 x float> %sum, <16 x i32> zeroinitializer, i16 %mask, i32 8)
  store <16 x i32> %r, ptr %p
  ret void
}

define i32 @main() {
  ret i32 0
}

attributes #0 = { "target-features"="+avx512f" }
