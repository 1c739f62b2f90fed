; IR that was not meant for a PIE still links into one, and sincos gives both results.
@stdout = external dso_local global ptr

declare dso_local i32 @fflush(ptr)
declare {double, double} @llvm.sincos.f64(double)

define dso_local i32 @main() noredzone {
  %slot = alloca ptr
  store volatile ptr @fflush, ptr %slot
  %flush = load volatile ptr, ptr %slot
  %file = load ptr, ptr @stdout
  %failed = call i32 %flush(ptr %file)
  %angle = sitofp i32 %failed to double
  %both = call {double, double} @llvm.sincos.f64(double %angle)
  %sine = extractvalue {double, double} %both, 0
  %cosine = extractvalue {double, double} %both, 1
  %difference = fsub double %cosine, %sine
  %wrong = fcmp une double %difference, 1.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
