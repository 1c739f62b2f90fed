; A remainder that is only compared with a constant needs no division.

; CHECK-NOT @sevens: Rem
; CHECK-1 @sevens: Mul
define i1 @sevens(i64 %x) noinline {
  %r = srem i64 %x, 7
  %is = icmp eq i64 %r, 0
  ret i1 %is
}

; CHECK-NOT @odd_width: Rem
define i1 @odd_width(i11 %x) noinline {
  %r = srem i11 %x, -12
  %is = icmp ne i11 %r, -5
  ret i1 %is
}

; CHECK-NOT @lanes: Rem
define <4 x i1> @lanes(<4 x i16> %x) noinline {
  %r = urem <4 x i16> %x, <i16 10, i16 10, i16 10, i16 10>
  %is = icmp eq <4 x i16> %r, <i16 3, i16 3, i16 3, i16 3>
  ret <4 x i1> %is
}

; CHECK @needed: URem
define i32 @needed(i32 %x) noinline {
  %r = urem i32 %x, 7
  %is = icmp eq i32 %r, 0
  %day = select i1 %is, i32 7, i32 %r
  ret i32 %day
}

; This divisor is not known, so the remainder stays.
define i64 @signed(i64 %x, i64 %d) noinline optnone {
  %r = srem i64 %x, %d
  ret i64 %r
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [-33000, %entry], [%next, %again]
  %spread = mul i64 %i, 279496122328933
  %got1 = call i1 @sevens(i64 %spread)
  %r1 = call i64 @signed(i64 %spread, i64 7)
  %want1 = icmp eq i64 %r1, 0
  %bad1 = xor i1 %got1, %want1

  %short = trunc i64 %i to i11
  %got2 = call i1 @odd_width(i11 %short)
  %long = sext i11 %short to i64
  %r2 = call i64 @signed(i64 %long, i64 -12)
  %want2 = icmp ne i64 %r2, -5
  %bad2 = xor i1 %got2, %want2

  %lane = trunc i64 %i to i16
  %vector = insertelement <4 x i16> zeroinitializer, i16 %lane, i64 2
  %mask = call <4 x i1> @lanes(<4 x i16> %vector)
  %got3 = extractelement <4 x i1> %mask, i64 2
  %wide = zext i16 %lane to i64
  %r3 = call i64 @signed(i64 %wide, i64 10)
  %want3 = icmp eq i64 %r3, 3
  %bad3 = xor i1 %got3, %want3

  %bad12 = or i1 %bad1, %bad2
  %bad = or i1 %bad12, %bad3
  br i1 %bad, label %wrong, label %again
again:
  %next = add i64 %i, 23
  %more = icmp slt i64 %next, 33000
  br i1 %more, label %loop, label %right
wrong:
  ret i32 1
right:
  ret i32 0
}
