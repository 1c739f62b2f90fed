; Each function is compiled for its own features.
; AFTER: emit

@a = global [16 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12,
                        i64 13, i64 14, i64 15, i64 16]
@b = global [16 x i64] zeroinitializer

; CHECK @added: popcnt
define i64 @added(i64 %x) noinline "target-features"="+sse4.2,+popcnt,+cx16" {
  %n = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %n
}

; CPU: x86-64-v4
; CHECK-NOT @removed: popcnt
define i64 @removed(i64 %x) noinline "target-features"="-popcnt" {
  %n = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %n
}

; CHECK-NOT @bulk: %[xyz]mm
define void @bulk(ptr %to, ptr %from, i8 %fill) noinline "target-features"="-sse" {
  call void @llvm.memset.p0.i64(ptr %to, i8 %fill, i64 100, i1 true)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 61, i1 false)
  %to2 = getelementptr i8, ptr %to, i64 61
  %from2 = getelementptr i8, ptr %from, i64 61
  call void @llvm.memcpy.p0.p0.i64(ptr %to2, ptr %from2, i64 67, i1 false)
  ret void
}

; CHECK-NOT @lanes: %[xyz]mm
define void @lanes(ptr %p) noinline "target-features"="-sse" {
  %v = load <4 x i64>, ptr %p, align 8
  %w = add <4 x i64> %v, %v
  store <4 x i64> %w, ptr %p, align 8
  ret void
}

; CHECK-NOT @floats: %[xyz]mm
define void @floats(ptr %p, i1 %c) noinline "target-features"="-sse,-x87" {
  br i1 %c, label %flip, label %done
flip:
  %x = load volatile double, ptr %p
  %y = fneg double %x
  br label %done
done:
  %z = phi double [ -1.5, %0 ], [ %y, %flip ]
  store double %z, ptr %p
  ret void
}

; CHECK-NOT @sum: %[xyz]mm
define i64 @sum(ptr %p, i64 %n) noinline noimplicitfloat {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %t, %loop ]
  %q = getelementptr inbounds i64, ptr %p, i64 %i
  %x = load i64, ptr %q
  %t = add i64 %s, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %out
out:
  ret i64 %t
}

; CHECK @explicit: addsd
define double @explicit(double %x, double %y) noinline noimplicitfloat {
  %z = fadd double %x, %y
  ret double %z
}

define i32 @main() {
  call void @bulk(ptr @b, ptr @a, i8 -1)
  call void @lanes(ptr @b)
  %total = call i64 @sum(ptr @b, i64 16)
  call void @floats(ptr @b, i1 false)
  call void @floats(ptr @b, i1 true)
  %x = load double, ptr @b
  %y = call double @explicit(double %x, double 2.5)
  %four = fptosi double %y to i64
  %m = call i64 @added(i64 %total)
  %n = call i64 @removed(i64 %total)
  %s1 = add i64 %total, %four
  %s2 = add i64 %m, %n
  %s = add i64 %s1, %s2
  %wrong = icmp ne i64 %s, 156
  %status = zext i1 %wrong to i32
  ret i32 %status
}

declare i64 @llvm.ctpop.i64(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
