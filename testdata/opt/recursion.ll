; Recursion becomes a loop where nothing, or one associative operation, is left to do after the call.

; CHECK-NOT @gcd: Call
define i32 @gcd(i32 %a, i32 %b) noinline {
  %done = icmp eq i32 %b, 0
  br i1 %done, label %last, label %more
last:
  ret i32 %a
more:
  %rest = urem i32 %a, %b
  %r = call i32 @gcd(i32 %b, i32 %rest)
  ret i32 %r
}

; CHECK-1 @fibonacci: Call
define i32 @fibonacci(i32 %n) noinline {
  %done = icmp ult i32 %n, 2
  br i1 %done, label %last, label %more
last:
  ret i32 %n
more:
  %n1 = add i32 %n, -1
  %n2 = add i32 %n, -2
  %a = call i32 @fibonacci(i32 %n1)
  %b = call i32 @fibonacci(i32 %n2)
  %r = add i32 %a, %b
  ret i32 %r
}

; Differences cannot be gathered in another order.
; CHECK-1 @alternating: Call
define i32 @alternating(i32 %n) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %last, label %more
last:
  ret i32 0
more:
  %less = add i32 %n, -1
  %rest = call i32 @alternating(i32 %less)
  %r = sub i32 %n, %rest
  ret i32 %r
}

; The callee reads its caller's frame, so they cannot share one.
; CHECK-1 @linked: Call
define i32 @linked(i32 %n, ptr %above) noinline {
  %own = alloca i32
  store i32 %n, ptr %own
  %done = icmp eq i32 %n, 0
  br i1 %done, label %last, label %more
last:
  %seen = load i32, ptr %above
  ret i32 %seen
more:
  %less = add i32 %n, -1
  %r = call i32 @linked(i32 %less, ptr %own)
  ret i32 %r
}

define i32 @main() {
  %got1 = call i32 @gcd(i32 84, i32 36)
  %ok1 = icmp eq i32 %got1, 12
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @fibonacci(i32 12)
  %ok2 = icmp eq i32 %got2, 144
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @alternating(i32 5)
  %ok3 = icmp eq i32 %got3, 3
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @linked(i32 3, ptr null)
  %ok4 = icmp eq i32 %got4, 1
  %status4 = select i1 %ok4, i32 %status3, i32 4
  ret i32 %status4
}
