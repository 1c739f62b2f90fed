; LLVM declares an intrinsic at its first call, with or without the types in its name.
@x = global double 2.5

define i32 @main() {
  %x = load volatile double, ptr @x
  %floor = call double @llvm.floor.f64(double %x)
  %ceil = call double @llvm.ceil(double %x)
  %sum = fadd double %floor, %ceil
  %n = fptosi double %sum to i32
  %most = call i32 @"llvm.umax.i32"(i32 %n, i32 3)
  %status = sub i32 %most, 5
  ret i32 %status
}
