; A coroutine by hand: a phi and an aggregate outlast a suspension that has no save, and an object is aligned
; beyond its frame.
@room = global [512 x i8] zeroinitializer, align 64
@seen = global i64 0

define ptr @counter({ i64, i32 } %steps) presplitcoroutine {
entry:
  %promise = alloca i64
  %aligned = alloca i64, align 64
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %frame = call ptr @llvm.coro.begin(token %id, ptr getelementptr (i8, ptr @room, i64 16))
  store volatile i64 100, ptr %aligned
  br label %loop
loop:
  %n = phi i64 [ 0, %entry ], [ %next, %resumed ]
  store i64 %n, ptr %promise
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %end [ i8 0, label %resumed
                               i8 1, label %destroyed ]
resumed:
  %step = extractvalue { i64, i32 } %steps, 0
  %next = add i64 %n, %step
  br label %loop
destroyed:
  %hundred = load volatile i64, ptr %aligned
  %address = ptrtoint ptr %aligned to i64
  %off = and i64 %address, 63
  %sum = add i64 %hundred, %off
  store i64 %sum, ptr @seen
  br label %end
end:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

define i32 @main() {
  %handle = call ptr @counter({ i64, i32 } { i64 7, i32 0 })
  call void @llvm.coro.resume(ptr %handle)
  call void @llvm.coro.resume(ptr %handle)
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 8, i1 false)
  %count = load i64, ptr %promise
  call void @llvm.coro.destroy(ptr %handle)
  %seen = load i64, ptr @seen
  %all = add i64 %count, %seen
  %wrong = icmp ne i64 %all, 114
  %status = zext i1 %wrong to i32
  ret i32 %status
}
