; Calls are inlined callees first, unless that would be wrong or wasteful.
@count = global i32 0
%pair = type { i32, i32 }

define internal i32 @clamp(i32 %x) {
  %low = icmp slt i32 %x, 0
  br i1 %low, label %zero, label %same
zero:
  ret i32 0
same:
  ret i32 %x
}

define internal i32 @twice(i32 %x) {
  %a = call i32 @clamp(i32 %x)
  %r = add i32 %a, %a
  ret i32 %r
}

; CHECK-NOT @nested: Call
define i32 @nested(i32 %x) noinline {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @twice(i32 -4)
  %r = add i32 %a, %b
  ret i32 %r
}

; The linker may put another function in a weak one's place.
; CHECK @calls_weak: Call
define weak i32 @replaceable() {
  ret i32 3
}

define i32 @calls_weak() noinline {
  %r = call i32 @replaceable()
  ret i32 %r
}

; CHECK-1 @factorial: Call
define i32 @factorial(i32 %n) {
  %done = icmp ult i32 %n, 2
  br i1 %done, label %one, label %more
one:
  ret i32 1
more:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  %r = urem i32 %product, 1009
  ret i32 %r
}

define internal i32 @spoil(ptr byval(%pair) align 4 %p) {
  %old = load i32, ptr %p
  store i32 100, ptr %p
  ret i32 %old
}

; The callee changes its own copy.
; CHECK-NOT @by_value: Call|Store
define i32 @by_value(ptr %p) noinline {
  %a = call i32 @spoil(ptr byval(%pair) align 4 %p)
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @peek() noinline {
  %r = load i32, ptr @count
  ret i32 %r
}

; A callee that is seen to write nothing leaves loads valid.
; CHECK-1 @across_reader: Load
define i32 @across_reader(ptr %p) noinline {
  %a = load i32, ptr %p
  %c = call i32 @peek()
  %b = load i32, ptr %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; CHECK-NOT @reads_unwritten: Load
@unwritten = internal global i32 77
define i32 @reads_unwritten() noinline {
  %r = load i32, ptr @unwritten
  ret i32 %r
}

@methods = private constant [1 x ptr] [ptr @method]

define internal i32 @through_table(ptr %object, i32 %x) {
  %table = load ptr, ptr %object
  %f = load ptr, ptr %table
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

; The callee is known only once the object is split.
; CHECK-NOT @dynamic: Call
define i32 @dynamic(i32 %x) noinline {
  %object = alloca ptr
  store ptr @methods, ptr %object
  %r = call i32 @through_table(ptr %object, i32 %x)
  ret i32 %r
}

define internal i32 @method(i32 %x) {
  %a = call i32 @method_step(i32 %x)
  %b = call i32 @method_step2(i32 %a)
  ret i32 %b
}

define internal i32 @method_step(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define internal i32 @method_step2(i32 %x) {
  %r = call i32 @method_step(i32 %x)
  ret i32 %r
}

define i32 @main() {
  %p = alloca %pair
  store i64 7, ptr %p
  %got1 = call i32 @nested(i32 6)
  %ok1 = icmp eq i32 %got1, 12
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @calls_weak()
  %ok2 = icmp eq i32 %got2, 3
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @factorial(i32 5)
  %ok3 = icmp eq i32 %got3, 120
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @by_value(ptr %p)
  %ok4 = icmp eq i32 %got4, 14
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @across_reader(ptr %p)
  %ok5 = icmp eq i32 %got5, 14
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @reads_unwritten()
  %ok6 = icmp eq i32 %got6, 77
  %status6 = select i1 %ok6, i32 %status5, i32 6
  %got7 = call i32 @dynamic(i32 5)
  %ok7 = icmp eq i32 %got7, 45
  %status7 = select i1 %ok7, i32 %status6, i32 7
  ret i32 %status7
}
