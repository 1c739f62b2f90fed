; Memory is cut into slices by type and by private object, and the later passes follow them.
%vector = type { ptr, i32 }

; The length and the data pointer cannot be floats, so they are loaded once.
; AFTER: slices
; CHECK @scale: Load i32 \[slice
; CHECK @scale: Load i64 \[slice
; AFTER: hoist
; CHECK-NOT @scale: Phi \[slice
define void @scale(ptr %v) noinline {
entry:
  %at = getelementptr %vector, ptr %v, i64 0, i32 1
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %n = load i32, ptr %at, !tbaa !10
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %data = load ptr, ptr %v, !tbaa !12
  %p = getelementptr float, ptr %data, i32 %i
  %x = load float, ptr %p, !tbaa !11
  %y = fadd float %x, %x
  store float %y, ptr %p, !tbaa !11
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @bump(ptr %count, ptr %sum) noinline {
  %c = load i32, ptr %count
  %d = add i32 %c, 100
  store i32 %d, ptr %count
  store float 0.0, ptr %sum
  ret void
}

; A call in the loop's test is copied by rotation, and its result is then a state of both slices.
; CHECK @mixed: MergeMem
define void @mixed(ptr %count, ptr %sum, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  call void @bump(ptr %count, ptr %sum)
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load float, ptr %sum, !tbaa !11
  %y = fadd float %x, 1.0
  store float %y, ptr %sum, !tbaa !11
  %c = load i32, ptr %count, !tbaa !10
  %d = add i32 %c, 1
  store i32 %d, ptr %count, !tbaa !10
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; The same bytes under two types, and an access with no type, keep all in one slice.
; CHECK-NOT @punned: slice
define i32 @punned(ptr %p, ptr %q) noinline {
  %old = load i32, ptr %q, !tbaa !10
  store float 1.0, ptr %p, !tbaa !11
  %half = load i16, ptr %p, !tbaa !10
  store i32 %old, ptr %q, !tbaa !10
  %wide = load <2 x i16>, ptr %p, !tbaa !10
  %bits = bitcast <2 x i16> %wide to i32
  ret i32 %bits
}

; CHECK-NOT @untyped: slice
define i32 @untyped(ptr %p, ptr %q, ptr %r) noinline {
  store float 1.0, ptr %p, !tbaa !11
  store i8 0, ptr %r
  %x = load i32, ptr %q, !tbaa !10
  ret i32 %x
}

define i32 @main() {
  %v = alloca %vector
  %data = alloca [2 x float]
  %count = alloca i32
  store <2 x float> <float 1.0, float 2.0>, ptr %data
  store ptr %data, ptr %v
  %at = getelementptr %vector, ptr %v, i64 0, i32 1
  store i32 2, ptr %at
  call void @scale(ptr %v)
  %second = getelementptr float, ptr %data, i64 1
  %four = load float, ptr %second
  %a = fptosi float %four to i32
  store i32 0, ptr %count
  call void @mixed(ptr %count, ptr %data, i32 3)
  %b = load i32, ptr %count
  %c = call i32 @punned(ptr %data, ptr %count)
  %d = call i32 @untyped(ptr %data, ptr %count, ptr %count)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %all = add i32 %ab, %cd
  %wrong = icmp ne i32 %all, 1065353879
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pointer", !1, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !4, i64 0}
