; Probes, landing marks, frame pointers and barred tail calls.
; AFTER: emit

@sink = global ptr null

; CHECK-1 @use: endbr64
; CHECK-NOT @use: %rbp
define void @use(ptr %p) noinline "frame-pointer"="non-leaf" {
  store volatile ptr %p, ptr @sink
  ret void
}

; CHECK-NOT @unrolled: endbr64
; CHECK-3 @unrolled: testl\s+%esp
define internal void @unrolled() noinline "probe-stack"="inline-asm" "stack-probe-size"="1024" {
  %a = alloca [3100 x i8]
  call void @use(ptr %a)
  ret void
}

; CHECK-1 @looped: endbr64
; CHECK @looped: cfi_def_cfa %r11
define internal void @looped() noinline "probe-stack"="inline-asm" {
  %a = alloca [100000 x i8]
  call void @use(ptr %a)
  ret void
}

; CHECK-NOT @aligned: endbr64|andq.*%rsp
define void @aligned() noinline nocf_check {
  %a = alloca i8, align 65536
  call void @use(ptr %a)
  ret void
}

; CHECK @untracked: notrack call
; CHECK @untracked: notrack jmp
define void @untracked(ptr %f) noinline {
  call void %f() nocf_check
  tail call void %f() nocf_check
  ret void
}

; The only call is one that lowering makes.
; CHECK @copies: movq\s+%rsp, %rbp
define void @copies(ptr %to, ptr %from, i64 %n) noinline "frame-pointer"="non-leaf" {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}

; CHECK @recurs: call\s+recurs
define i32 @recurs(i32 %n) noinline "disable-tail-calls"="true" {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %on
on:
  %m = sub i32 %n, 1
  %r = tail call i32 @recurs(i32 %m)
  ret i32 %r
out:
  ret i32 0
}

; CHECK @must: jmp\s+recurs
define i32 @must(i32 %n) noinline "disable-tail-calls"="true" {
  %r = musttail call i32 @recurs(i32 %n)
  ret i32 %r
}

define i32 @main() {
  call void @unrolled()
  call void @looped()
  call void @use(ptr @looped)
  call void @untracked(ptr @aligned)
  %status = call i32 @must(i32 5)
  ret i32 %status
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
