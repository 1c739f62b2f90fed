; llvm.canonicalize makes a signalling NaN quiet, as minimumnum does with two, and changes no number.
; The checks run on constants once they are inlined, and on values from memory.

define internal i1 @wrong.f32(float %x, i32 %want) alwaysinline {
  %slot = alloca float
  store volatile float %x, ptr %slot
  %hidden = load volatile float, ptr %slot
  %a = call float @llvm.canonicalize.f32(float %x)
  %b = call float @llvm.canonicalize.f32(float %hidden)
  %c = call float @llvm.minimumnum.f32(float %hidden, float %x)
  %bits = bitcast i32 %want to i32
  %a.bits = bitcast float %a to i32
  %a.wrong = icmp ne i32 %a.bits, %bits
  %b.bits = bitcast float %b to i32
  %b.wrong = icmp ne i32 %b.bits, %bits
  %c.bits = bitcast float %c to i32
  %c.wrong = icmp ne i32 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define internal i1 @wrong.v3f32(<3 x float> %x, <3 x i32> %want) alwaysinline {
  %slot = alloca <3 x float>
  store volatile <3 x float> %x, ptr %slot
  %hidden = load volatile <3 x float>, ptr %slot
  %a = call <3 x float> @llvm.canonicalize.v3f32(<3 x float> %x)
  %b = call <3 x float> @llvm.canonicalize.v3f32(<3 x float> %hidden)
  %c = call <3 x float> @llvm.minimumnum.v3f32(<3 x float> %hidden, <3 x float> %x)
  %bits = bitcast <3 x i32> %want to i96
  %a.bits = bitcast <3 x float> %a to i96
  %a.wrong = icmp ne i96 %a.bits, %bits
  %b.bits = bitcast <3 x float> %b to i96
  %b.wrong = icmp ne i96 %b.bits, %bits
  %c.bits = bitcast <3 x float> %c to i96
  %c.wrong = icmp ne i96 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define internal i1 @wrong.f64(double %x, i64 %want) alwaysinline {
  %slot = alloca double
  store volatile double %x, ptr %slot
  %hidden = load volatile double, ptr %slot
  %a = call double @llvm.canonicalize.f64(double %x)
  %b = call double @llvm.canonicalize.f64(double %hidden)
  %c = call double @llvm.minimumnum.f64(double %hidden, double %x)
  %bits = bitcast i64 %want to i64
  %a.bits = bitcast double %a to i64
  %a.wrong = icmp ne i64 %a.bits, %bits
  %b.bits = bitcast double %b to i64
  %b.wrong = icmp ne i64 %b.bits, %bits
  %c.bits = bitcast double %c to i64
  %c.wrong = icmp ne i64 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define internal i1 @wrong.v3f64(<3 x double> %x, <3 x i64> %want) alwaysinline {
  %slot = alloca <3 x double>
  store volatile <3 x double> %x, ptr %slot
  %hidden = load volatile <3 x double>, ptr %slot
  %a = call <3 x double> @llvm.canonicalize.v3f64(<3 x double> %x)
  %b = call <3 x double> @llvm.canonicalize.v3f64(<3 x double> %hidden)
  %c = call <3 x double> @llvm.minimumnum.v3f64(<3 x double> %hidden, <3 x double> %x)
  %bits = bitcast <3 x i64> %want to i192
  %a.bits = bitcast <3 x double> %a to i192
  %a.wrong = icmp ne i192 %a.bits, %bits
  %b.bits = bitcast <3 x double> %b to i192
  %b.wrong = icmp ne i192 %b.bits, %bits
  %c.bits = bitcast <3 x double> %c to i192
  %c.wrong = icmp ne i192 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define internal i1 @wrong.f80(x86_fp80 %x, i80 %want) alwaysinline {
  %slot = alloca x86_fp80
  store volatile x86_fp80 %x, ptr %slot
  %hidden = load volatile x86_fp80, ptr %slot
  %a = call x86_fp80 @llvm.canonicalize.f80(x86_fp80 %x)
  %b = call x86_fp80 @llvm.canonicalize.f80(x86_fp80 %hidden)
  %c = call x86_fp80 @llvm.minimumnum.f80(x86_fp80 %hidden, x86_fp80 %x)
  %bits = bitcast i80 %want to i80
  %a.bits = bitcast x86_fp80 %a to i80
  %a.wrong = icmp ne i80 %a.bits, %bits
  %b.bits = bitcast x86_fp80 %b to i80
  %b.wrong = icmp ne i80 %b.bits, %bits
  %c.bits = bitcast x86_fp80 %c to i80
  %c.wrong = icmp ne i80 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define internal i1 @wrong.v3f80(<3 x x86_fp80> %x, <3 x i80> %want) alwaysinline {
  %slot = alloca <3 x x86_fp80>
  store volatile <3 x x86_fp80> %x, ptr %slot
  %hidden = load volatile <3 x x86_fp80>, ptr %slot
  %a = call <3 x x86_fp80> @llvm.canonicalize.v3f80(<3 x x86_fp80> %x)
  %b = call <3 x x86_fp80> @llvm.canonicalize.v3f80(<3 x x86_fp80> %hidden)
  %c = call <3 x x86_fp80> @llvm.minimumnum.v3f80(<3 x x86_fp80> %hidden, <3 x x86_fp80> %x)
  %bits = bitcast <3 x i80> %want to i240
  %a.bits = bitcast <3 x x86_fp80> %a to i240
  %a.wrong = icmp ne i240 %a.bits, %bits
  %b.bits = bitcast <3 x x86_fp80> %b to i240
  %b.wrong = icmp ne i240 %b.bits, %bits
  %c.bits = bitcast <3 x x86_fp80> %c to i240
  %c.wrong = icmp ne i240 %c.bits, %bits
  %either = or i1 %a.wrong, %b.wrong
  %any = or i1 %either, %c.wrong
  ret i1 %any
}

define i32 @main() {
  %w1 = call i1 @wrong.f32(float 0x7FF00000A0000000, i32 2143289349)
  %s1 = select i1 %w1, i32 1, i32 0
  %w2 = call i1 @wrong.f32(float -0.0, i32 2147483648)
  %s2 = select i1 %w2, i32 2, i32 %s1
  %w3 = call i1 @wrong.v3f32(<3 x float> splat (float 0x7FF00000A0000000), <3 x i32> splat (i32 2143289349))
  %s3 = select i1 %w3, i32 3, i32 %s2
  %w4 = call i1 @wrong.v3f32(<3 x float> splat (float -0.0), <3 x i32> splat (i32 2147483648))
  %s4 = select i1 %w4, i32 4, i32 %s3
  %w5 = call i1 @wrong.f64(double 0x7FF0000000000005, i64 9221120237041090565)
  %s5 = select i1 %w5, i32 5, i32 %s4
  %w6 = call i1 @wrong.f64(double -0.0, i64 9223372036854775808)
  %s6 = select i1 %w6, i32 6, i32 %s5
  %w7 = call i1 @wrong.v3f64(<3 x double> splat (double 0x7FF0000000000005), <3 x i64> splat (i64 9221120237041090565))
  %s7 = select i1 %w7, i32 7, i32 %s6
  %w8 = call i1 @wrong.v3f64(<3 x double> splat (double -0.0), <3 x i64> splat (i64 9223372036854775808))
  %s8 = select i1 %w8, i32 8, i32 %s7
  %w9 = call i1 @wrong.f80(x86_fp80 0xK7FFF8000000000000005, i80 604458298121296159965189)
  %s9 = select i1 %w9, i32 9, i32 %s8
  %w10 = call i1 @wrong.f80(x86_fp80 0xK80000000000000000000, i80 604462909807314587353088)
  %s10 = select i1 %w10, i32 10, i32 %s9
  %w11 = call i1 @wrong.v3f80(<3 x x86_fp80> splat (x86_fp80 0xK7FFF8000000000000005), <3 x i80> splat (i80 604458298121296159965189))
  %s11 = select i1 %w11, i32 11, i32 %s10
  %w12 = call i1 @wrong.v3f80(<3 x x86_fp80> splat (x86_fp80 0xK80000000000000000000), <3 x i80> splat (i80 604462909807314587353088))
  %s12 = select i1 %w12, i32 12, i32 %s11
  ret i32 %s12
}

declare float @llvm.canonicalize.f32(float)
declare float @llvm.minimumnum.f32(float, float)
declare <3 x float> @llvm.canonicalize.v3f32(<3 x float>)
declare <3 x float> @llvm.minimumnum.v3f32(<3 x float>, <3 x float>)
declare double @llvm.canonicalize.f64(double)
declare double @llvm.minimumnum.f64(double, double)
declare <3 x double> @llvm.canonicalize.v3f64(<3 x double>)
declare <3 x double> @llvm.minimumnum.v3f64(<3 x double>, <3 x double>)
declare x86_fp80 @llvm.canonicalize.f80(x86_fp80)
declare x86_fp80 @llvm.minimumnum.f80(x86_fp80, x86_fp80)
declare <3 x x86_fp80> @llvm.canonicalize.v3f80(<3 x x86_fp80>)
declare <3 x x86_fp80> @llvm.minimumnum.v3f80(<3 x x86_fp80>, <3 x x86_fp80>)
