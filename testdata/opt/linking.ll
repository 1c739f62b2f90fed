; Large data and calls without the PLT, which must also run in memory.

@large = internal global [100000 x i8] zeroinitializer
@exported = global [100000 x i8] zeroinitializer
@small = internal global [8 x i8] zeroinitializer

; AFTER: emit
; CHECK @fill: movabsq\s+\$large@GOTOFF
; CHECK @fill: exported@GOTPCREL
; CHECK @fill: call\s+\*memset@GOTPCREL
; CHECK-NOT @fill: @PLT
define i8 @fill(i64 %n) noinline {
  call void @llvm.memset.p0.i64(ptr @large, i8 7, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @exported, ptr @large, i64 %n, i1 false)
  %last = load i8, ptr getelementptr (i8, ptr @exported, i64 99999)
  ret i8 %last
}

; A displacement that leaves the object far behind might not reach.
; CHECK-NOT @beyond: small\+
define ptr @beyond() {
  ret ptr getelementptr (i8, ptr @small, i64 200000000)
}

; CHECK @jump: jmp\s+\*fill_again@GOTPCREL
define i8 @jump(i64 %n) noinline {
  %last = tail call i8 @fill_again(i64 %n)
  ret i8 %last
}

define weak i8 @fill_again(i64 %n) nonlazybind {
  %last = call i8 @fill(i64 %n)
  ret i8 %last
}

define i32 @main() {
  %last = call i8 @jump(i64 100000)
  %wrong = icmp ne i8 %last, 7
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"Code Model", i32 3}
!1 = !{i32 7, !"RtLibUseGOT", i32 1}
