; Without BMI, trailing zeros are counted by the instruction that is a TZCNT wherever it can be.
; AFTER: emit

; CHECK @count64: rep bsf
; CHECK-NOT @count64: cmov
define i32 @count64(i64 %x) noinline {
  %n = call i64 @llvm.cttz.i64(i64 %x, i1 false)
  %r = trunc i64 %n to i32
  ret i32 %r
}

; CHECK @count32: rep bsf
; CHECK-NOT @count32: cmov
define i32 @count32(i32 %x) noinline {
  %n = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %n
}

; CHECK @count16: rep bsf
; CHECK-NOT @count16: cmov
define i32 @count16(i16 %x) noinline {
  %n = call i16 @llvm.cttz.i16(i16 %x, i1 false)
  %r = zext i16 %n to i32
  ret i32 %r
}

declare i64 @llvm.cttz.i64(i64, i1)
declare i32 @llvm.cttz.i32(i32, i1)
declare i16 @llvm.cttz.i16(i16, i1)

define i32 @main() {
  %got1 = call i32 @count64(i64 0)
  %ok1 = icmp eq i32 %got1, 64
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @count64(i64 -1099511627776)
  %ok2 = icmp eq i32 %got2, 40
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @count32(i32 0)
  %ok3 = icmp eq i32 %got3, 32
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @count32(i32 24)
  %ok4 = icmp eq i32 %got4, 3
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @count16(i16 0)
  %ok5 = icmp eq i32 %got5, 16
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @count16(i16 1)
  %ok6 = icmp eq i32 %got6, 0
  %status6 = select i1 %ok6, i32 %status5, i32 6
  ret i32 %status6
}
