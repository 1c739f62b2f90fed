; Intrinsics that no C spells: lanes, the floating-point environment, and va_arg of long values.
@ten = global i32 10
@failed = global i32 0

define void @want(i64 %got, i64 %wanted) noinline {
  %old = load i32, ptr @failed
  %wrong = icmp ne i64 %got, %wanted
  %one = zext i1 %wrong to i32
  %new = add i32 %old, %one
  store i32 %new, ptr @failed
  ret void
}

define void @lanes(i32 %ten) noinline {
  %steps = call <8 x i8> @llvm.stepvector.v8i8()
  %mask = call <8 x i1> @llvm.get.active.lane.mask.v8i1.i32(i32 7, i32 %ten)
  %maskBits = bitcast <8 x i1> %mask to i8
  %a = zext i8 %maskBits to i64
  call void @want(i64 %a, i64 7)
  %rest = xor <8 x i1> %mask, splat (i1 true)
  %b = call i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1> %rest, i1 false)
  call void @want(i64 %b, i64 3)
  %last = call i8 @llvm.experimental.vector.extract.last.active.v8i8(<8 x i8> %steps, <8 x i1> %mask, i8 99)
  %c = zext i8 %last to i64
  call void @want(i64 %c, i64 2)
  %part = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %steps, i64 6)
  %whole = call <8 x i8> @llvm.vector.insert.v8i8.v2i8(<8 x i8> %steps, <2 x i8> %part, i64 2)
  %d = bitcast <8 x i8> %whole to i64
  call void @want(i64 %d, i64 u0x0706050407060100)
  ret void
}

define void @wantRounding(i64 %wanted) strictfp {
  %mode = call i32 @llvm.get.rounding()
  %wide = zext i32 %mode to i64
  call void @want(i64 %wide, i64 %wanted)
  ret void
}

define void @environment() strictfp {
  call void @llvm.set.rounding(i32 2)
  %all = call i256 @llvm.get.fpenv.i256()
  call void @llvm.set.rounding(i32 3)
  %modes = call i64 @llvm.get.fpmode.i64()
  call void @llvm.reset.fpenv()
  call void @wantRounding(i64 1)
  call void @llvm.set.fpenv.i256(i256 %all)
  call void @wantRounding(i64 2)
  call void @llvm.set.fpmode.i64(i64 %modes)
  call void @wantRounding(i64 3)
  call void @llvm.reset.fpmode()
  call void @wantRounding(i64 1)
  ret void
}

; The first of each kind is in registers, if it can be.
define void @variadic(i64, i64, i64, double, double, double, double, double, double, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  br label %again
again:
  %round = phi i64 [ 0, %9 ], [ %next, %again ]
  %h = va_arg ptr %list, half
  %q = va_arg ptr %list, fp128
  %w = va_arg ptr %list, i128
  %x = va_arg ptr %list, x86_fp80
  %hi = fptosi half %h to i64
  %qi = fptosi fp128 %q to i64
  %top = lshr i128 %w, 64
  %wi = trunc i128 %top to i64
  %xi = fptosi x86_fp80 %x to i64
  call void @want(i64 %hi, i64 1)
  call void @want(i64 %qi, i64 2)
  call void @want(i64 %wi, i64 3)
  call void @want(i64 %xi, i64 4)
  %next = add i64 %round, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %again, label %done
done:
  ret void
}

define i32 @main() {
  %ten = load volatile i32, ptr @ten
  call void @lanes(i32 %ten)
  call void @environment()
  call void (i64, i64, i64, double, double, double, double, double, double, ...) @variadic(i64 0, i64 0, i64 0, double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, half 0xH3C00, fp128 0xL00000000000000004000000000000000, i128 u0x30000000000000000, x86_fp80 0xK40018000000000000000, half 0xH3C00, fp128 0xL00000000000000004000000000000000, i128 u0x30000000000000000, x86_fp80 0xK40018000000000000000)
  %failed = load i32, ptr @failed
  ret i32 %failed
}
