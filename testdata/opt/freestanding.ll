; Some code must not rely on the C library, or on its caller's stack.
@from = global [600 x i8] zeroinitializer
@to = global [600 x i8] zeroinitializer

; AFTER: emit
; CHECK-NOT @in_line: call|jmp
; CHECK-2 @in_line: rep
define i8 @in_line(i8 %x, i64 %at) noinline {
  call void @llvm.memset.inline.p0.i64(ptr @from, i8 %x, i64 600, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr @to, ptr @from, i64 600, i1 false)
  %p = getelementptr i8, ptr @to, i64 %at
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK @realigned: andq\s+\$-32, %rsp
; CHECK @realigned: call
define i8 @realigned(i8 %x, i64 %at) noinline "stackrealign" {
  %r = tail call i8 @in_line(i8 %x, i64 %at)
  ret i8 %r
}

declare void @llvm.memset.inline.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.inline.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
  %got = call i8 @realigned(i8 7, i64 599)
  %wrong = icmp ne i8 %got, 7
  %status = zext i1 %wrong to i32
  ret i32 %status
}
