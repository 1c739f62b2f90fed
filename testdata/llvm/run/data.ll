; Initializers of every shape hold the right bytes, and aliases, constructors and comdats work.
%outer = type { i8, %inner, <{ i8, i32 }>, [2 x i16] }
%inner = type { i16, i128, x86_fp80 }

$merged = comdat any

@record = global %outer { i8 -1, %inner { i16 2, i128 -3, x86_fp80 0xK4000A000000000000000 }, <{ i8, i32 }> <{ i8 4, i32 5 }>, [2 x i16] [i16 6, i16 7] }
@sparse = internal global { i32, [100000 x i8], ptr } { i32 1, [100000 x i8] undef, ptr getelementptr (%outer, ptr @record, i32 0, i32 3, i32 1) }
@text = private constant [6 x i8] c"a\22\\{;\00"
@bits = global <8 x i1> <i1 true, i1 false, i1 true, i1 false, i1 false, i1 false, i1 false, i1 true>
@lanes = global <4 x float> splat (float 0x3FF8000000000000)
@odd = global [2 x i24] [i24 -1, i24 u0x123456]
@quad = global fp128 0xL00000000000000014000000000000000
@nan = global float 0x7FF4000000000000
@relative = private constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@shifted = global i64 add (i64 ptrtoint (ptr @text to i64), i64 2)
@second = alias i16, getelementptr (i8, ptr @first, i64 2)
@first = alias i16, getelementptr (%outer, ptr @record, i32 0, i32 3)
@merged = linkonce_odr global i32 9, comdat
@0 = private global i32 0
@shared = common global i32 0
@local = thread_local global i32 11
@placed = global i32 12, section "our_section", align 64
@__start_our_section = external global i32
@missing = extern_weak global i32
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @later, ptr null }, { i32, ptr, ptr } { i32 101, ptr @sooner, ptr null }]
@llvm.used = appending global [1 x ptr] [ptr @placed], section "llvm.metadata"

declare void @exit(i32)
declare ptr @llvm.load.relative.i32(ptr, i32)

; The C library's must be called.
define available_externally i32 @abs(i32 %x) noinline { ret i32 %x }

define available_externally i32 @nowhere_else() alwaysinline { ret i32 13 }

define internal void @sooner() {
  store i32 7, ptr @0
  ret void
}

define internal void @later() {
  %old = load i32, ptr @0
  %new = mul i32 %old, 3
  store i32 %new, ptr @0
  ret void
}

define internal void @check(i32 %number, i1 %ok) {
  br i1 %ok, label %good, label %bad
good:
  ret void
bad:
  call void @exit(i32 %number)
  unreachable
}

define internal void @holds(i32 %number, ptr %base, i64 %offset, i64 %bytes, i64 %want) {
  %got = alloca i64
  store i64 0, ptr %got
  %at = getelementptr i8, ptr %base, i64 %offset
  call void @llvm.memcpy.p0.p0.i64(ptr %got, ptr %at, i64 %bytes, i1 false)
  %value = load i64, ptr %got
  %ok = icmp eq i64 %value, %want
  call void @check(i32 %number, i1 %ok)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
  call void @holds(i32 1, ptr @record, i64 0, i64 8, i64 255)
  call void @holds(i32 2, ptr @record, i64 32, i64 8, i64 -3)
  call void @holds(i32 3, ptr @record, i64 40, i64 8, i64 -1)
  call void @holds(i32 4, ptr @record, i64 55, i64 4, i64 u0x4000A0)
  call void @holds(i32 5, ptr @record, i64 64, i64 8, i64 u0x0006000000000504)
  call void @holds(i32 6, ptr @sparse, i64 100008, i64 8, i64 ptrtoint (ptr getelementptr (i8, ptr @record, i64 72) to i64))
  call void @holds(i32 7, ptr @text, i64 0, i64 6, i64 u0x3B7B5C2261)
  call void @holds(i32 8, ptr @bits, i64 0, i64 1, i64 133)
  call void @holds(i32 9, ptr @lanes, i64 8, i64 8, i64 u0x3FC000003FC00000)
  call void @holds(i32 10, ptr @odd, i64 0, i64 8, i64 u0x12345600FFFFFF)
  call void @holds(i32 11, ptr @quad, i64 0, i64 8, i64 1)
  call void @holds(i32 12, ptr @quad, i64 8, i64 8, i64 u0x4000000000000000)
  call void @holds(i32 13, ptr @nan, i64 0, i64 4, i64 u0x7FA00000)
  %text = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  call void @holds(i32 14, ptr %text, i64 0, i64 1, i64 97)
  %third = load ptr, ptr @shifted
  call void @holds(i32 15, ptr %third, i64 0, i64 1, i64 92)
  call void @holds(i32 16, ptr @second, i64 0, i64 2, i64 7)
  call void @holds(i32 17, ptr @merged, i64 0, i64 4, i64 9)
  call void @holds(i32 18, ptr @0, i64 0, i64 4, i64 21)
  call void @holds(i32 19, ptr @shared, i64 0, i64 4, i64 0)
  call void @holds(i32 20, ptr @local, i64 0, i64 4, i64 11)
  call void @holds(i32 21, ptr @__start_our_section, i64 0, i64 4, i64 12)
  %absent = icmp eq ptr @missing, null
  call void @check(i32 22, i1 %absent)
  %thirteen = call i32 @nowhere_else()
  %minus = sub i32 0, %thirteen
  %plus = call i32 @abs(i32 %minus)
  %status = sub i32 %plus, 13
  ret i32 %status
}
