; Stack objects that are never alive together share a slot, and inlining keeps a frame small.
@kept = global ptr null

define void @fill(ptr %p, i8 %byte) noinline {
  store volatile ptr %p, ptr @kept
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 64, i1 false)
  ret void
}

define i8 @last() noinline {
  %p = load volatile ptr, ptr @kept
  %at = getelementptr i8, ptr %p, i64 63
  %v = load i8, ptr %at
  ret i8 %v
}

; CHECK-1 @in_turn: Local
; CHECK @in_turn: Local i64 \[96 bytes\]
; CHECK-NOT @in_turn: Life
define i8 @in_turn() noinline {
  %a = alloca [64 x i8]
  %b = alloca [96 x i8], align 32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i8 1)
  %x = load i8, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(i64 96, ptr %b)
  call void @fill(ptr %b, i8 2)
  %y = load i8, ptr %b
  call void @llvm.lifetime.end.p0(i64 96, ptr %b)
  %r = sub i8 %y, %x
  ret i8 %r
}

; The first object lives on around the loop, where only a saved pointer reaches it.
; CHECK-2 @around: Local i64 \[64
define i8 @around(i32 %n) noinline {
entry:
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  %saved = alloca ptr
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %again]
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i8 9)
  call void @llvm.lifetime.end.p0(ptr %b)
  %done = icmp eq i32 %i, %n
  br i1 %done, label %out, label %again
again:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i8 1)
  store volatile ptr %a, ptr %saved
  %next = add i32 %i, 1
  br label %loop
out:
  %p = load volatile ptr, ptr %saved
  %r = load i8, ptr %p
  ret i8 %r
}

; A lifetime that starts at a choice of objects makes every marker useless.
; CHECK-2 @vague: Local
define i8 @vague(i1 %c) noinline {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %p = select i1 %c, ptr %a, ptr %b
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @fill(ptr %p, i8 1)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i8 2)
  %r = load i8, ptr %a
  ret i8 %r
}

define internal i8 @unmarked(i8 %byte) {
  %buffer = alloca [500 x i8]
  call void @fill(ptr %buffer, i8 %byte)
  %v = call i8 @last()
  ret i8 %v
}

; CHECK-1 @inlined: Local
; CHECK-NOT @inlined: @unmarked
define i8 @inlined() noinline {
  %x = call i8 @unmarked(i8 3)
  %y = call i8 @unmarked(i8 4)
  %r = sub i8 %y, %x
  ret i8 %r
}

define internal i8 @large() {
  %buffer = alloca [20000 x i8]
  call void @fill(ptr %buffer, i8 1)
  %v = call i8 @last()
  ret i8 %v
}

; CHECK @stays_small: @large
define i8 @stays_small() noinline {
  %r = call i8 @large()
  ret i8 %r
}

define i32 @main() {
  %a = call i8 @in_turn()
  %b = call i8 @around(i32 2)
  %c = call i8 @vague(i1 true)
  %d = call i8 @inlined()
  %e = call i8 @stays_small()
  %ab = mul i8 %a, %b
  %cd = mul i8 %c, %d
  %abcd = mul i8 %ab, %cd
  %all = mul i8 %abcd, %e
  %wrong = icmp ne i8 %all, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}
