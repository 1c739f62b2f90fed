; LLVM gives null its greatest alignment, 2^32, in code that it cannot prove dead.
; The same accesses then run on a page that really is aligned so.
@never = global i1 false

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.assume(i1)

define align 4294967296 ptr @same(ptr align 4294967296 %p) noinline {
  ret ptr %p
}

define internal i32 @touch(ptr align 4294967296 %p) alwaysinline {
  %copy = alloca [32 x i8]
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 4294967296) ]
  call void @llvm.memset.p0.i64(ptr align 4294967296 %p, i8 0, i64 32, i1 false)
  store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %p, align 4294967296
  %one = atomicrmw add ptr %p, i32 10 seq_cst, align 4294967296
  %swap = cmpxchg ptr %p, i32 11, i32 20 seq_cst seq_cst, align 4294967296
  %eleven = extractvalue {i32, i1} %swap, 0
  %q = call align 4294967296 ptr @same(ptr align 4294967296 %p)
  %pair = load {i32, i32}, ptr %q, align 4294967296
  %two = extractvalue {i32, i32} %pair, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr align 4294967296 %p, i64 32, i1 false)
  %twenty = load volatile i32, ptr %copy
  %a = add i32 %one, %eleven
  %b = add i32 %two, %twenty
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @main() {
  %go = load volatile i1, ptr @never
  br i1 %go, label %dead, label %live

dead:
  %x = load volatile i32, ptr null, align 4294967296
  store volatile i32 %x, ptr null, align 4294967296
  %y = call i32 @touch(ptr align 4294967296 null)
  ret i32 %y

live:
  ; Readable and writable, private and anonymous, at exactly 2^44.
  %page = call ptr @mmap(ptr inttoptr (i64 17592186044416 to ptr), i64 4096, i32 3, i32 1048610, i32 -1, i64 0)
  %sum = call i32 @touch(ptr %page)
  %wrong = icmp ne i32 %sum, 34
  %status = zext i1 %wrong to i32
  ret i32 %status
}
