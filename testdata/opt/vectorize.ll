; Simple loops run several iterations at once. Those whose iterations need each other do not.

; CHECK @scale: Load <4 x f32>
define void @scale(ptr %to, ptr %from, i32 %n) noinline {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %p = getelementptr float, ptr %from, i32 %i
  %q = getelementptr float, ptr %to, i32 %i
  %x = load float, ptr %p
  %y = fmul float %x, 2.0
  store float %y, ptr %q
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

; CHECK @largest: UMax <16 x i8>
define i8 @largest(ptr %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %best = phi i8 [0, %entry], [%better, %loop]
  %p = getelementptr i8, ptr %from, i64 %i
  %x = load i8, ptr %p
  %above = icmp ugt i8 %x, %best
  %better = select i1 %above, i8 %x, i8 %best
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %better
}

; Floats added in another order would round otherwise.
; CHECK-NOT @total: x f32
define float @total(ptr %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%more, %loop]
  %p = getelementptr float, ptr %from, i64 %i
  %x = load float, ptr %p
  %more = fadd float %sum, %x
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

; CHECK-NOT @count: x i8|MemCopy
define void @count(ptr %bytes, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i8, ptr %bytes, i64 %i
  %q = getelementptr i8, ptr %p, i64 1
  %x = load i8, ptr %p
  %y = add i8 %x, 1
  store i8 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @fill: MemSet
define void @fill(ptr %to, i8 %x, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i8, ptr %to, i64 %i
  store i8 %x, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-NOT @freestanding: MemSet
; CHECK @freestanding: Add i64 %\d+, 64
define void @freestanding(ptr %to, i64 %n) noinline "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i8, ptr %to, i64 %i
  store i8 0, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

@memory = global [64 x float] zeroinitializer

define i32 @main() {
  call void @fill(ptr @memory, i8 64, i64 256)
  call void @freestanding(ptr @memory, i64 160)
  store float 1.0, ptr @memory
  ; Each element is twice the one before it, which the vector loop must leave to the scalar one.
  call void @scale(ptr getelementptr (float, ptr @memory, i64 1), ptr @memory, i32 19)
  call void @scale(ptr getelementptr (float, ptr @memory, i64 20), ptr @memory, i32 19)
  %sum = call float @total(ptr @memory, i64 40)
  %sum.right = fcmp oeq float %sum, 2097149.0
  call void @count(ptr @memory, i64 150)
  %best = call i8 @largest(ptr @memory, i64 147)
  %best.right = icmp eq i8 %best, 146
  %right = and i1 %sum.right, %best.right
  %status = select i1 %right, i32 0, i32 1
  ret i32 %status
}
