; Two blocks are copied in one step, and the second computes with what the first defines.

@log = global i32 0

; The division is guarded by the first block and sinks to the second. So does the sum.
define i32 @twice(i1 %c, i1 %d, i32 %x, i32 %y) noinline {
entry:
  br i1 %c, label %left, label %first
left:
  store volatile i32 1, ptr @log
  br label %first
first:
  %known = phi i1 [true, %left], [%d, %entry]
  %bias = phi i32 [100, %left], [200, %entry]
  %quotient = sdiv i32 %x, %y
  %sum = add i32 %bias, %x
  br i1 %known, label %yes, label %no
yes:
  store volatile i32 2, ptr @log
  br label %second
no:
  store volatile i32 3, ptr @log
  br label %second
second:
  %again = phi i1 [true, %yes], [false, %no]
  %total = xor i32 %quotient, %sum
  store volatile i32 %total, ptr @log
  br i1 %again, label %one, label %other
one:
  %v = load volatile i32, ptr @log
  ret i32 %v
other:
  %w = load volatile i32, ptr @log
  %negated = sub i32 0, %w
  ret i32 %negated
}

define i32 @main() {
  %a = call i32 @twice(i1 true, i1 false, i32 12, i32 4)  ; 3 ^ 112
  %b = call i32 @twice(i1 false, i1 true, i32 12, i32 6)  ; 2 ^ 212
  %c = call i32 @twice(i1 false, i1 false, i32 12, i32 3) ; -(4 ^ 212)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %status = sub i32 %abc, 121
  ret i32 %status
}
