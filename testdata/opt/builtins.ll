; Short calls of the C library become instructions.
@one = constant [7 x i8] c"abcdef\00"
@two = global [7 x i8] c"abcdeg\00"

declare i32 @memcmp(ptr, ptr, i64)

; CHECK-NOT @equal: Call
define i32 @equal(ptr %p, ptr %q) noinline {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 6)
  %holds = icmp eq i32 %order, 0
  %r = zext i1 %holds to i32
  ret i32 %r
}

; Words do not compare in the order of their bytes.
; CHECK @before: Call
define i32 @before(ptr %p, ptr %q) noinline {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 6)
  %holds = icmp slt i32 %order, 0
  %r = zext i1 %holds to i32
  ret i32 %r
}

; CHECK @forbidden: Call
define i32 @forbidden(ptr %p, ptr %q) noinline {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 6) nobuiltin
  %holds = icmp eq i32 %order, 0
  %r = zext i1 %holds to i32
  ret i32 %r
}

; Strings are equal if their lengths are, and then their bytes.
; CHECK-NOT @same_text: Call
define i1 @same_text(ptr %p, i64 %n) noinline {
entry:
  %fits = icmp eq i64 %n, 6
  br i1 %fits, label %bytes, label %no
bytes:
  %order = call i32 @memcmp(ptr %p, ptr @one, i64 %n)
  %holds = icmp eq i32 %order, 0
  ret i1 %holds
no:
  ret i1 false
}

; CHECK @other_length: Call
define i1 @other_length(ptr %p, i64 %n) noinline {
entry:
  %fits = icmp eq i64 %n, 6
  br i1 %fits, label %no, label %bytes
bytes:
  %order = call i32 @memcmp(ptr %p, ptr @one, i64 %n)
  %holds = icmp eq i32 %order, 0
  ret i1 %holds
no:
  ret i1 false
}

define i32 @main() {
  %got1 = call i32 @equal(ptr @one, ptr @two)
  %ok1 = icmp eq i32 %got1, 0
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @equal(ptr @two, ptr @two)
  %ok2 = icmp eq i32 %got2, 1
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @before(ptr @one, ptr @two)
  %ok3 = icmp eq i32 %got3, 1
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @forbidden(ptr @one, ptr @two)
  %ok4 = icmp eq i32 %got4, 0
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i1 @same_text(ptr @one, i64 6)
  %status5 = select i1 %got5, i32 %status4, i32 5
  %got6 = call i1 @same_text(ptr @two, i64 6)
  %status6 = select i1 %got6, i32 6, i32 %status5
  %got7 = call i1 @other_length(ptr @two, i64 5)
  %status7 = select i1 %got7, i32 %status6, i32 7
  ret i32 %status7
}
