; An access keeps its ordering, and the target chooses the fence.
@flag = global i32 0
@data = global i32 5

; CHECK @publish: Ordered store release %
; CHECK @publish: Ordered store seq_cst volatile %
; CHECK @publish: Ordered cas acq_rel %
; CHECK @publish: Fence seq_cst one thread %
define void @publish() {
  store atomic i32 1, ptr @flag release, align 4
  store atomic volatile i32 2, ptr @flag seq_cst, align 4
  cmpxchg ptr @flag, i32 2, i32 3 release acquire
  fence syncscope("singlethread") seq_cst
  fence acquire
  ret void
}

; A load is forwarded past what is only volatile or relaxed, but not past an acquire.
; CHECK-2 @observe: Load i32
define i32 @observe() {
  %a = load i32, ptr @data
  store volatile i32 0, ptr @flag
  load atomic i32, ptr @flag monotonic, align 4
  %b = load i32, ptr @data
  load atomic i32, ptr @flag acquire, align 4
  %c = load i32, ptr @data
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; AFTER: emit
; CHECK-1 @publish: \sxchg
; CHECK-NOT @publish: mfence
; CHECK-1 @barrier: mfence
define void @barrier() {
  fence seq_cst
  ret void
}

define i32 @main() {
  call void @publish()
  call void @barrier()
  %three = load i32, ptr @flag
  %fifteen = call i32 @observe()
  %sum = add i32 %three, %fifteen
  %status = sub i32 %sum, 18
  ret i32 %status
}
