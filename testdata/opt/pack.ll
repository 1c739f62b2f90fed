; Stores that lie side by side are done as one, where that changes no result.

; CHECK-1 @add_pixels: Store
; CHECK @add_pixels: FAdd <4 x f32>
define void @add_pixels(ptr noalias %to, ptr %x, ptr %y) noinline {
  %to.at0 = getelementptr float, ptr %to, i64 0
  %x.at0 = getelementptr float, ptr %x, i64 0
  %y.at0 = getelementptr float, ptr %y, i64 0
  %x0 = load float, ptr %x.at0
  %y0 = load float, ptr %y.at0
  %sum0 = fadd float %x0, %y0
  store float %sum0, ptr %to.at0
  %to.at1 = getelementptr float, ptr %to, i64 1
  %x.at1 = getelementptr float, ptr %x, i64 1
  %y.at1 = getelementptr float, ptr %y, i64 1
  %x1 = load float, ptr %x.at1
  %y1 = load float, ptr %y.at1
  %sum1 = fadd float %x1, %y1
  store float %sum1, ptr %to.at1
  %to.at2 = getelementptr float, ptr %to, i64 2
  %x.at2 = getelementptr float, ptr %x, i64 2
  %y.at2 = getelementptr float, ptr %y, i64 2
  %x2 = load float, ptr %x.at2
  %y2 = load float, ptr %y.at2
  %sum2 = fadd float %x2, %y2
  store float %sum2, ptr %to.at2
  %to.at3 = getelementptr float, ptr %to, i64 3
  %x.at3 = getelementptr float, ptr %x, i64 3
  %y.at3 = getelementptr float, ptr %y, i64 3
  %x3 = load float, ptr %x.at3
  %y3 = load float, ptr %y.at3
  %sum3 = fadd float %x3, %y3
  store float %sum3, ptr %to.at3
  ret void
}

; Here each load may read what the store before it wrote.
; CHECK-4 @add_in_turn: Store
define void @add_in_turn(ptr %to, ptr %x, ptr %y) noinline {
  %to.at0 = getelementptr float, ptr %to, i64 0
  %x.at0 = getelementptr float, ptr %x, i64 0
  %y.at0 = getelementptr float, ptr %y, i64 0
  %x0 = load float, ptr %x.at0
  %y0 = load float, ptr %y.at0
  %sum0 = fadd float %x0, %y0
  store float %sum0, ptr %to.at0
  %to.at1 = getelementptr float, ptr %to, i64 1
  %x.at1 = getelementptr float, ptr %x, i64 1
  %y.at1 = getelementptr float, ptr %y, i64 1
  %x1 = load float, ptr %x.at1
  %y1 = load float, ptr %y.at1
  %sum1 = fadd float %x1, %y1
  store float %sum1, ptr %to.at1
  %to.at2 = getelementptr float, ptr %to, i64 2
  %x.at2 = getelementptr float, ptr %x, i64 2
  %y.at2 = getelementptr float, ptr %y, i64 2
  %x2 = load float, ptr %x.at2
  %y2 = load float, ptr %y.at2
  %sum2 = fadd float %x2, %y2
  store float %sum2, ptr %to.at2
  %to.at3 = getelementptr float, ptr %to, i64 3
  %x.at3 = getelementptr float, ptr %x, i64 3
  %y.at3 = getelementptr float, ptr %y, i64 3
  %x3 = load float, ptr %x.at3
  %y3 = load float, ptr %y.at3
  %sum3 = fadd float %x3, %y3
  store float %sum3, ptr %to.at3
  ret void
}

@ones = global [4 x float] [float 1.0, float 1.0, float 1.0, float 1.0]
@pixels = global [5 x float] zeroinitializer

define i32 @main() {
  call void @add_pixels(ptr @pixels, ptr @ones, ptr @ones)
  call void @add_in_turn(ptr getelementptr (float, ptr @pixels, i64 1), ptr @pixels, ptr @ones)
  %last = load float, ptr getelementptr (float, ptr @pixels, i64 4)
  %wrong = fcmp une float %last, 6.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
