; A masked access touches no lane that is off, even if its address is bad.
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)
declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, <2 x i1>, <2 x i32>)
declare void @llvm.masked.scatter.v2i32.v2p0(<2 x i32>, <2 x ptr>, <2 x i1>)

define internal void @move(<4 x i1> %from, <4 x i1> %to, <2 x ptr> %sources, <2 x ptr> %targets, <2 x i1> %on) noinline {
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr getelementptr (i32, ptr @table, i64 1), i32 4, <4 x i1> %from, <4 x i32> splat (i32 9))
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %loaded, ptr @table, i32 4, <4 x i1> %to)
  %gathered = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %sources, <2 x i1> %on, <2 x i32> poison)
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %gathered, <2 x ptr> align 4 %targets, <2 x i1> %on)
  ret void
}

define i32 @main() {
  call void @move(<4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i1> <i1 1, i1 1, i1 0, i1 0>, <2 x ptr> <ptr null, ptr @table>,
                  <2 x ptr> <ptr null, ptr getelementptr (i32, ptr @table, i64 3)>, <2 x i1> <i1 0, i1 1>)
  %all = load i128, ptr @table, align 4
  %wrong = icmp ne i128 %all, u0x00000002000000030000000900000002
  %status = zext i1 %wrong to i32
  ret i32 %status
}
