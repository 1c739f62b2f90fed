; A function that may have no jump table gets none, even for a switch that it inlines.
; AFTER: emit
; CHECK @table: jmp\s+\*
; CHECK-NOT @chain: jmp\s+\*
@seen = global i32 0

define internal void @pick(i32 %x) alwaysinline {
  switch i32 %x, label %out [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d i32 4, label %e]
a:
  store volatile i32 7, ptr @seen
  ret void
b:
  store volatile i32 1, ptr @seen
  ret void
c:
  store volatile i32 5, ptr @seen
  ret void
d:
  store volatile i32 0, ptr @seen
  ret void
e:
  store volatile i32 9, ptr @seen
  ret void
out:
  ret void
}

define void @table(i32 %x) noinline {
  call void @pick(i32 %x)
  ret void
}

define void @chain(i32 %x) noinline "no-jump-tables"="true" {
  call void @pick(i32 %x)
  ret void
}

define i32 @main() {
  call void @table(i32 0)
  call void @chain(i32 3)
  %status = load i32, ptr @seen
  ret i32 %status
}
