; What we refuse does no harm in a local function that nothing can reach.

@handlers = internal constant [1 x ptr] [ptr @ticks]

define internal i64 @ticks() {
  %t = call i64 asm sideeffect unwind "rdtsc", "={ax},~{dx}"()
  %x = call half @halve(half 0xH3C00)
  ret i64 %t
}

define internal half @halve(half %x) {
  %first = load ptr, ptr @handlers
  %t = call i64 %first()
  %y = fmul half %x, 0xH3800
  ret half %y
}

define i32 @main() {
  ret i32 0
}
