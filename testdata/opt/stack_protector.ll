; Which frames get a canary, and that protected functions still work.
; AFTER: emit

@sink = global ptr null

define void @use(ptr %p) noinline {
  store volatile ptr %p, ptr @sink
  ret void
}

; CHECK-2 @bytes: %fs:40
; CHECK-1 @bytes: call.*__stack_chk_fail
define void @bytes() ssp noinline {
  %a = alloca [8 x i8]
  call void @use(ptr %a)
  ret void
}

; CHECK-NOT @few_bytes: %fs:40
define void @few_bytes() ssp noinline {
  %a = alloca [7 x i8]
  %b = alloca [100 x i32]
  call void @use(ptr %a)
  call void @use(ptr %b)
  ret void
}

; CHECK @own_size: %fs:40
define void @own_size() ssp noinline "stack-protector-buffer-size"="4" {
  %a = alloca [4 x i8]
  call void @use(ptr %a)
  ret void
}

; CHECK @dynamic: %fs:40
define void @dynamic(i64 %n) ssp noinline {
  %a = alloca i32, i64 %n, align 128
  %b = alloca i64
  call void @use(ptr %a)
  ret void
}

; CHECK @taken: %fs:40
define void @taken() sspstrong noinline {
  %a = alloca i32, align 64
  call void @use(ptr %a)
  ret void
}

; An array that the optimizer takes apart needs nothing.
; CHECK-NOT @gone: %fs:40
define i32 @gone(i32 %x) sspstrong noinline {
  %a = alloca [4 x i32]
  %p = getelementptr i32, ptr %a, i64 2
  store i32 %x, ptr %p
  %y = load i32, ptr %p
  ret i32 %y
}

; One store, and a check before each way out.
; CHECK-3 @tail: %fs:40
; CHECK @tail: jmp\s+\*%r11
define i32 @tail(ptr %f, i32 %x) sspreq noinline {
  %p = alloca i32
  store volatile i32 %x, ptr %p
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %out, label %on
on:
  %y = musttail call i32 %f(ptr %f, i32 0)
  ret i32 %y
out:
  ret i32 7
}

; The early exit never has a frame.
; CHECK-2 @early: %fs:40
; CHECK-2 @early: \bret
define i32 @early(i32 %x) sspstrong noinline {
  %a = alloca [9000 x i8]
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %out, label %on
on:
  call void @use(ptr %a)
  ret i32 %x
out:
  ret i32 1
}

define i32 @main() sspreq {
  call void @bytes()
  call void @few_bytes()
  call void @own_size()
  call void @dynamic(i64 3000)
  call void @taken()
  %a = call i32 @gone(i32 2)
  %b = call i32 @tail(ptr @tail, i32 1)
  %c = call i32 @early(i32 0)
  %d = call i32 @early(i32 10)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %status = sub i32 %sum, 20
  ret i32 %status
}
