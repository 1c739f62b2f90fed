; Fast-math flags allow what would otherwise change a result.

; CPU: x86-64-v3
; CHECK @fused: FusedMulAdd
define double @fused(double %x, double %y, double %z) noinline {
  %product = fmul contract double %x, %y
  %sum = fsub contract double %z, %product
  ret double %sum
}

; CHECK-NOT @apart: FusedMulAdd
define double @apart(double %x, double %y, double %z) noinline {
  %product = fmul double %x, %y
  %sum = fsub contract double %z, %product
  ret double %sum
}

; CHECK @total: FAdd <8 x f32>
; CHECK-1 @total: FDiv
define float @total(ptr %from, float %scale, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%more, %loop]
  %p = getelementptr float, ptr %from, i64 %i
  %x = load float, ptr %p
  %term = fdiv arcp float %x, %scale
  %more = fadd reassoc nsz float %sum, %term
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

; CHECK @round_down: RoundFloat <8 x f32> floor
define void @round_down(ptr %to, i32 %n) noinline "target-features"="+sse4.1" {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %whole = sitofp i32 %i to float
  %half = fmul float %whole, 0.5
  %x = call float @llvm.floor.f32(float %half)
  %p = getelementptr float, ptr %to, i32 %i
  store float %x, ptr %p
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

@numbers = global [70 x float] zeroinitializer

define i32 @main() {
  call void @round_down(ptr @numbers, i32 70)
  %sum = call float @total(ptr @numbers, float 2.0, i64 70)
  %a = fcmp une float %sum, 595.0
  %x = call double @fused(double 3.0, double 5.0, double 1.0)
  %y = call double @apart(double 2.0, double 7.0, double 0.0)
  %b = fcmp une double %x, %y
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
