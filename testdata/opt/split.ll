; Stack objects become values, unless their address escapes or is indexed.
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-NOT @copied: Local|Load|Store|Mem[CS]
define i32 @copied(i32 %x, i1 %c) noinline {
  %a = alloca { i32, i32, i64 }
  %b = alloca { i32, i32, i64 }
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  br i1 %c, label %set, label %join
set:
  store i32 %x, ptr %a
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %first = load i32, ptr %b
  %at = getelementptr i8, ptr %b, i64 9
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  %r = add i32 %first, %wide
  ret i32 %r
}

; CHECK-NOT @punned: Local
define i32 @punned(double %x) noinline {
  %u = alloca [8 x i8]
  store double %x, ptr %u
  %at = getelementptr i8, ptr %u, i64 4
  %high = load i32, ptr %at
  ret i32 %high
}

; CHECK-NOT @overlapping: Local
define i32 @overlapping(i32 %x) noinline {
  %a = alloca [4 x i8]
  store i32 %x, ptr %a
  %next = getelementptr i8, ptr %a, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %next, ptr %a, i64 3, i1 false)
  %r = load i32, ptr %a
  ret i32 %r
}

; An indexed object stays in memory, but in a slice that calls do not touch.
; CHECK-2 @indexed: Store \[slice 1\]
define i32 @indexed(i64 %i) noinline {
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 5, ptr %a
  store i32 6, ptr %second
  call void @bump(ptr @counter)
  %at = getelementptr i32, ptr %a, i64 %i
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK @escaping: Load i32 %
define i32 @escaping() noinline {
  %a = alloca [2 x i32]
  store i32 5, ptr %a
  call void @bump(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

@counter = global i32 0
define void @bump(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}

define i32 @main() {
  %got1 = call i32 @copied(i32 40, i1 true)
  %ok1 = icmp eq i32 %got1, 41
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @copied(i32 40, i1 false)
  %ok2 = icmp eq i32 %got2, 16843010
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @punned(double 1.0)
  %ok3 = icmp eq i32 %got3, 1072693248
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @overlapping(i32 67305985)
  %ok4 = icmp eq i32 %got4, 50462977
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @indexed(i64 1)
  %ok5 = icmp eq i32 %got5, 6
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @escaping()
  %ok6 = icmp eq i32 %got6, 6
  %status6 = select i1 %ok6, i32 %status5, i32 6
  ret i32 %status6
}
