; Identities fold, and those that would change a result do not.

; CHECK-1 @constants_meet: Add i32
; CHECK @constants_meet: Add i32 .*, 12$
define i32 @constants_meet(i32 %x) noinline {
  %a = add i32 %x, 5
  %b = sub i32 %a, -7
  ret i32 %b
}

; CHECK @rotate: FunnelL
define i32 @rotate(i32 %x, i32 %n) noinline {
  %up = and i32 %n, 31
  %minus = sub i32 0, %n
  %down = and i32 %minus, 31
  %l = shl i32 %x, %up
  %r = lshr i32 %x, %down
  %o = or i32 %l, %r
  ret i32 %o
}

; With an amount of 0 the halves overlap, so a sum is no rotation.
; CHECK-NOT @not_rotate: Funnel
define i32 @not_rotate(i32 %x, i32 %n) noinline {
  %up = and i32 %n, 31
  %minus = sub i32 0, %n
  %down = and i32 %minus, 31
  %l = shl i32 %x, %up
  %r = lshr i32 %x, %down
  %o = add i32 %l, %r
  ret i32 %o
}

; CHECK-1 @is_digit: Cmp
define i1 @is_digit(i32 %c) noinline {
  %low = icmp sge i32 %c, 48
  %high = icmp sle i32 %c, 57
  %both = and i1 %low, %high
  ret i1 %both
}

; CHECK-NOT @known_bits: And|Cmp
define i32 @known_bits(i8 %b) noinline {
  %w = zext i8 %b to i32
  %m = and i32 %w, 1023
  %small = icmp ult i32 %m, 256
  %r = select i1 %small, i32 %m, i32 -1
  ret i32 %r
}

; -0.0 + 0.0 is 0.0.
; CHECK @plus_zero: FAdd
define double @plus_zero(double %x) noinline {
  %r = fadd double %x, 0.0
  ret double %r
}

; %flag changes only on a path that it rules out itself.
; CHECK-NOT @optimistic: %flag|%changed
define i32 @optimistic(i32 %n) noinline {
entry:
  br label %loop
loop:
  %flag = phi i32 [1, %entry], [%next, %join]
  %i = phi i32 [0, %entry], [%i1, %join]
  %odd = icmp ne i32 %flag, 1
  br i1 %odd, label %change, label %join
change:
  %changed = add i32 %flag, %n
  br label %join
join:
  %next = phi i32 [%changed, %change], [%flag, %loop]
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %done
done:
  %r = add i32 %next, %i1
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @constants_meet(i32 -12)
  %b = call i32 @rotate(i32 -2147483647, i32 33)
  %b0 = xor i32 %b, 3
  %c = call i32 @not_rotate(i32 21, i32 0)
  %c0 = xor i32 %c, 42
  %d1 = call i1 @is_digit(i32 57)
  %d2 = call i1 @is_digit(i32 -2147483600)
  %d = icmp ule i1 %d1, %d2
  %d0 = zext i1 %d to i32
  %e = call i32 @known_bits(i8 -1)
  %e0 = xor i32 %e, 255
  %f = call double @plus_zero(double -0.0)
  %fbits = bitcast double %f to i64
  %fhigh = lshr i64 %fbits, 32
  %f0 = trunc i64 %fhigh to i32
  %g = call i32 @optimistic(i32 9)
  %g0 = xor i32 %g, 10
  %r1 = or i32 %a, %b0
  %r2 = or i32 %r1, %c0
  %r3 = or i32 %r2, %d0
  %r4 = or i32 %r3, %e0
  %r5 = or i32 %r4, %f0
  %r6 = or i32 %r5, %g0
  ret i32 %r6
}
