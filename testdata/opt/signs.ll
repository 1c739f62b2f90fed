; Rust gathers the signs of lanes by shifting them down and cutting off the rest.

; CHECK-NOT @signs: LShr
define i32 @signs(<16 x i8> %x) noinline {
  %low = lshr <16 x i8> %x, splat (i8 7)
  %bits = trunc <16 x i8> %low to <16 x i1>
  %mask = bitcast <16 x i1> %bits to i16
  %r = zext i16 %mask to i32
  ret i32 %r
}

; CHECK-NOT @equal: LShr|Sext
define i32 @equal(<4 x i32> %x) noinline {
  %same = icmp eq <4 x i32> %x, splat (i32 5)
  %wide = sext <4 x i1> %same to <4 x i32>
  %low = lshr <4 x i32> %wide, splat (i32 31)
  %bits = trunc <4 x i32> %low to <4 x i1>
  %mask = bitcast <4 x i1> %bits to i4
  %r = zext i4 %mask to i32
  ret i32 %r
}

define i32 @other_bit(<4 x i32> %x) noinline {
  %low = lshr <4 x i32> %x, <i32 31, i32 31, i32 2, i32 31>
  %bits = trunc <4 x i32> %low to <4 x i1>
  %mask = bitcast <4 x i1> %bits to i4
  %r = zext i4 %mask to i32
  ret i32 %r
}

define i32 @main() {
  %bytes = insertelement <16 x i8> splat (i8 127), i8 -128, i32 3
  %got1 = call i32 @signs(<16 x i8> %bytes)
  %ok1 = icmp eq i32 %got1, 8
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @equal(<4 x i32> <i32 5, i32 -1, i32 5, i32 0>)
  %ok2 = icmp eq i32 %got2, 5
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @other_bit(<4 x i32> <i32 5, i32 -1, i32 5, i32 0>)
  %ok3 = icmp eq i32 %got3, 6
  %status3 = select i1 %ok3, i32 %status2, i32 3
  ret i32 %status3
}
