; Words that are read or written a byte at a time become one access.
@data = global [4 x i8] [i8 1, i8 2, i8 3, i8 4]

; CHECK-1 @little: Load
; CHECK-NOT @little: ByteSwap|Or
define i16 @little(ptr %p) noinline {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %high = shl i16 %y, 8
  %r = or i16 %high, %x
  ret i16 %r
}

; CHECK-1 @big: Load
; CHECK @big: ByteSwap
define i16 @big(ptr %p) noinline {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %high = shl i16 %x, 8
  %r = or i16 %high, %y
  ret i16 %r
}

; CHECK-2 @apart: Load i8
define i16 @apart(ptr %p) noinline {
  %q = getelementptr i8, ptr %p, i64 2
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %high = shl i16 %y, 8
  %r = or i16 %high, %x
  ret i16 %r
}

; CHECK-1 @put: Store
; CHECK @put: ByteSwap
define i16 @put(ptr %p, i16 %x, ptr %other) noinline {
  %q = getelementptr i8, ptr %p, i64 1
  %shifted = lshr i16 %x, 8
  %high = trunc i16 %shifted to i8
  %low = trunc i16 %x to i8
  store i8 %high, ptr %p
  store i8 %low, ptr %q
  %r = load i16, ptr %other, align 1
  ret i16 %r
}

; The load may see one byte without the other.
; CHECK-2 @watched: Store
define i16 @watched(ptr %p, i16 %x, ptr %other) noinline {
  %q = getelementptr i8, ptr %p, i64 1
  %shifted = lshr i16 %x, 8
  %high = trunc i16 %shifted to i8
  %low = trunc i16 %x to i8
  store i8 %high, ptr %p
  %r = load i16, ptr %other, align 1
  store i8 %low, ptr %q
  ret i16 %r
}

define i32 @main() {
  %got1 = call i16 @little(ptr @data)
  %ok1 = icmp eq i16 %got1, 513
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i16 @big(ptr @data)
  %ok2 = icmp eq i16 %got2, 258
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i16 @apart(ptr @data)
  %ok3 = icmp eq i16 %got3, 769
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i16 @put(ptr @data, i16 1286, ptr @data)
  %ok4 = icmp eq i16 %got4, 1541
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i16 @watched(ptr @data, i16 1800, ptr @data)
  %ok5 = icmp eq i16 %got5, 1543
  %status5 = select i1 %ok5, i32 %status4, i32 5
  ret i32 %status5
}
