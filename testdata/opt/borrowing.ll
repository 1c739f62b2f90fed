; An object that calls only borrow is out of reach of other calls and of unknown pointers.
@kept = global ptr null

define void @fill(ptr %p) noinline {
  store i32 1, ptr %p
  ret void
}

define void @pass_on(ptr %p) noinline {
  %second = getelementptr i32, ptr %p, i64 1
  call void @fill(ptr %second)
  ret void
}

define void @keep(ptr %p) noinline {
  store ptr %p, ptr @kept
  ret void
}

define void @keep_second(ptr %borrowed, ptr %p) noinline {
  call void @fill(ptr %borrowed)
  call void @keep(ptr %p)
  ret void
}

define ptr @give_back(ptr %p) noinline {
  ret ptr %p
}

define void @keep_either(ptr %p, ptr %q, i1 %first) noinline {
  %either = select i1 %first, ptr %p, ptr %q
  store ptr %either, ptr @kept
  ret void
}

define void @write_kept() noinline {
  %p = load ptr, ptr @kept
  store i32 100, ptr %p
  ret void
}

; CHECK-NOT @lent: Load i32
define i32 @lent(ptr %other) noinline {
  %x = alloca [2 x i32]
  store ptr %other, ptr @kept
  call void @pass_on(ptr %x)
  store i32 7, ptr %x
  call void @write_kept()
  %unknown = load ptr, ptr @kept
  store i32 8, ptr %unknown
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @written_by_borrower() noinline {
  %x = alloca [2 x i32]
  %second = getelementptr i32, ptr %x, i64 1
  store i32 7, ptr %second
  call void @pass_on(ptr %x)
  %v = load i32, ptr %second
  ret i32 %v
}

define i32 @peek(ptr %p) noinline {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @read_by_borrower() noinline {
  %x = alloca i32
  store i32 3, ptr %x
  %v = call i32 @peek(ptr %x)
  store i32 4, ptr %x
  %w = call i32 @peek(ptr %x)
  %both = mul i32 %v, %w
  ret i32 %both
}

define i32 @captured() noinline {
  %x = alloca i32
  %y = alloca i32
  call void @keep_second(ptr %y, ptr %x)
  store i32 7, ptr %x
  call void @write_kept()
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @captured_by_choice(ptr %other, i1 %first) noinline {
  %x = alloca i32
  call void @keep_either(ptr %other, ptr %x, i1 %first)
  store i32 7, ptr %x
  call void @write_kept()
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @returned() noinline {
  %x = alloca i32
  %same = call ptr @give_back(ptr %x)
  store i32 7, ptr %x
  store i32 9, ptr %same
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @main() {
  %p = alloca i32
  %got1 = call i32 @lent(ptr %p)
  %ok1 = icmp eq i32 %got1, 7
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @written_by_borrower()
  %ok2 = icmp eq i32 %got2, 1
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @read_by_borrower()
  %ok3 = icmp eq i32 %got3, 12
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @captured()
  %ok4 = icmp eq i32 %got4, 100
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @captured_by_choice(ptr %p, i1 false)
  %ok5 = icmp eq i32 %got5, 100
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @returned()
  %ok6 = icmp eq i32 %got6, 9
  %status6 = select i1 %ok6, i32 %status5, i32 6
  ret i32 %status6
}
