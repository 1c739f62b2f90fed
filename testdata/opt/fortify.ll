; A check of _FORTIFY_SOURCE goes if it cannot fail, and otherwise gets the true size.
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)

define internal void @copy(ptr %to, ptr %from, i64 %n) alwaysinline {
  %room = call i64 @llvm.objectsize.i64.p0(ptr %to, i1 false, i1 true, i1 false)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 %room)
  ret void
}

; CHECK-NOT @fits: Call|Local|MemCopy
define i64 @fits(ptr %p) {
  %word = alloca i64
  call void @copy(ptr %word, ptr %p, i64 8)
  %r = load i64, ptr %word
  ret i64 %r
}

; CHECK-NOT @unknown: Call
define void @unknown(ptr %to, ptr %from, i64 %n) {
  call void @copy(ptr %to, ptr %from, i64 %n)
  ret void
}

; CHECK-NOT @masked: Call
define i64 @masked(ptr %p, i64 %n) {
  %word = alloca i64
  store i64 0, ptr %word
  %few = and i64 %n, 7
  call void @copy(ptr %word, ptr %p, i64 %few)
  %r = load i64, ptr %word
  ret i64 %r
}

@source = global i64 -1

define i32 @main() {
  %to = alloca i64
  call void @unknown(ptr %to, ptr @source, i64 8)
  %all = call i64 @fits(ptr %to)
  %byte = call i64 @masked(ptr %to, i64 9)
  %sum = add i64 %all, %byte
  %wrong = icmp ne i64 %sum, 254
  %status = zext i1 %wrong to i32
  ret i32 %status
}
