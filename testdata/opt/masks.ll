; Masks, masked accesses and saturation give the same on any processor, and are one instruction where there is one.

@numbers = global [16 x i32] [i32 0, i32 10, i32 20, i32 30, i32 40, i32 50, i32 60, i32 70, i32 80, i32 90, i32 100,
  i32 110, i32 120, i32 130, i32 140, i32 150]
@out = global [16 x i32] zeroinitializer

; AFTER: emit
; CPU: x86-64-v4
; CHECK @addUnder: vpaddd.*\{%k\d\}
; CHECK @addUnder: vpcmp.*\{%k\d\}
; CHECK-NOT @addUnder: kand|blend
define void @addUnder(ptr %p, i16 %bits) noinline {
  %v = load <16 x i32>, ptr %p, align 4
  %given = bitcast i16 %bits to <16 x i1>
  %large = icmp sgt <16 x i32> %v, splat (i32 25)
  %both = and <16 x i1> %given, %large
  %sum = add <16 x i32> %v, splat (i32 1)
  %r = select <16 x i1> %both, <16 x i32> %sum, <16 x i32> %v
  store <16 x i32> %r, ptr @out, align 4
  ret void
}

; CHECK @gather: vpgatherdd.*,4\).*\{%k\d\}
define i32 @gather(ptr %p, i8 %bits, i32 %first) noinline {
  %mask = bitcast i8 %bits to <8 x i1>
  %at = insertelement <8 x i32> <i32 0, i32 -1, i32 99999999, i32 3, i32 4, i32 5, i32 6, i32 7>, i32 %first, i32 0
  %r = call <8 x i32> @llvm.x86.avx512.mask.gather3siv8.si(<8 x i32> splat (i32 1), ptr %p, <8 x i32> %at,
    <8 x i1> %mask, i32 4)
  %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %r)
  ret i32 %sum
}

; Of two lanes with one address, the higher is written last.
; CHECK @scatter: vpscatter
define void @scatter(i4 %bits) noinline {
  %mask = bitcast i4 %bits to <4 x i1>
  %at = getelementptr i32, ptr @out, <4 x i64> <i64 2, i64 1, i64 2, i64 99999999>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x ptr> %at, i32 4, <4 x i1> %mask)
  ret void
}

; CHECK @pack: vpcompressd
; CHECK @pack: vpexpandd
define i32 @pack(i16 %bits) noinline {
  %mask = bitcast i16 %bits to <16 x i1>
  %v = load <16 x i32>, ptr @numbers, align 4
  call void @llvm.masked.compressstore.v16i32(<16 x i32> %v, ptr @out, <16 x i1> %mask)
  %r = call <16 x i32> @llvm.masked.expandload.v16i32(ptr @numbers, <16 x i1> %mask, <16 x i32> splat (i32 1))
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %r)
  ret i32 %sum
}

; A mask goes round a loop in its register, and two are joined as bits.
; CHECK @carried: kxor
; CHECK-NOT @carried: vpmovm2|pextr
define i32 @carried(ptr %p, i32 %count) noinline {
entry:
  %v = load <16 x i32>, ptr %p, align 4
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %seen = phi <16 x i1> [zeroinitializer, %entry], [%more, %loop]
  %one = insertelement <16 x i32> poison, i32 %i, i32 0
  %all = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %hit = icmp eq <16 x i32> %v, %all
  %more = xor <16 x i1> %seen, %hit
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %changed = insertelement <16 x i1> %more, i1 true, i32 15
  %joined = shufflevector <16 x i1> %changed, <16 x i1> %more, <8 x i32> <i32 12, i32 13, i32 14, i32 15, i32 17,
    i32 18, i32 19, i32 20>
  %bits = bitcast <8 x i1> %joined to i8
  %r = zext i8 %bits to i32
  ret i32 %r
}

; CPU: x86-64-v3
; CHECK @copyUnder: vpmaskmovd
; CHECK @gather: vpgatherdd
define void @copyUnder(ptr %p, i32 %count) noinline {
  %one = insertelement <16 x i32> poison, i32 %count, i32 0
  %all = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %tens = load <16 x i32>, ptr @numbers, align 4
  %mask = icmp slt <16 x i32> %tens, %all
  %v = call <16 x i32> @llvm.masked.load.v16i32.p0(ptr %p, i32 4, <16 x i1> %mask, <16 x i32> splat (i32 7))
  call void @llvm.masked.store.v16i32.p0(<16 x i32> %v, ptr @out, i32 4, <16 x i1> %mask)
  ret void
}

; CPU: x86-64
; CHECK @saturate: paddsw
; CHECK @saturate: psubusw
define i16 @saturate(i16 %x) noinline {
  %v = insertelement <8 x i16> splat (i16 -30000), i16 %x, i32 1
  %sum = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %v, <8 x i16> %v)
  %size = call <8 x i16> @llvm.abs.v8i16(<8 x i16> %sum, i1 false)
  %less = call <8 x i16> @llvm.usub.sat.v8i16(<8 x i16> %size, <8 x i16> splat (i16 100))
  %r = call i16 @llvm.vector.reduce.umin.v8i16(<8 x i16> %less)
  ret i16 %r
}

define internal i32 @differs(i32 %got, i32 %want, i32 %before) noinline {
  %d = xor i32 %got, %want
  %r = or i32 %d, %before
  ret i32 %r
}

define internal i32 @holds(i64 %index, i32 %want, i32 %before) noinline {
  %at = getelementptr i32, ptr @out, i64 %index
  %got = load i32, ptr %at
  %r = call i32 @differs(i32 %got, i32 %want, i32 %before)
  ret i32 %r
}

define i32 @main() {
  call void @addUnder(ptr @numbers, i16 22)
  %e1 = call i32 @holds(i64 2, i32 20, i32 0)
  %e2 = call i32 @holds(i64 3, i32 30, i32 %e1)
  %e3 = call i32 @holds(i64 4, i32 41, i32 %e2)
  %second = getelementptr i32, ptr @numbers, i64 2
  %gathered = call i32 @gather(ptr %second, i8 11, i32 9)
  %e4 = call i32 @differs(i32 %gathered, i32 175, i32 %e3)
  call void @scatter(i4 5)
  %e5 = call i32 @holds(i64 2, i32 7, i32 %e4)
  %e6 = call i32 @holds(i64 1, i32 10, i32 %e5)
  %packed = call i32 @pack(i16 -32718)
  %e7 = call i32 @differs(i32 %packed, i32 72, i32 %e6)
  %e8 = call i32 @holds(i64 3, i32 150, i32 %e7)
  %e9 = call i32 @holds(i64 4, i32 41, i32 %e8)
  %bits = call i32 @carried(ptr @numbers, i32 25)
  %e10 = call i32 @differs(i32 %bits, i32 56, i32 %e9)
  %last = getelementptr i32, ptr @numbers, i64 7
  call void @copyUnder(ptr %last, i32 85)
  %e11 = call i32 @holds(i64 8, i32 150, i32 %e10)
  %e12 = call i32 @holds(i64 9, i32 90, i32 %e11)
  %small = call i16 @saturate(i16 -70)
  %large = call i16 @saturate(i16 20000)
  %both = add i16 %small, %large
  %wide = zext i16 %both to i32
  %e13 = call i32 @differs(i32 %wide, i32 32707, i32 %e12)
  %failed = icmp ne i32 %e13, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
