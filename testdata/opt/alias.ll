; A load takes its value from an earlier store across whatever cannot alias it, and nothing else.
@seen = global i32 0
@other = global i32 0
@unseen = internal global i32 0

; CHECK-NOT @distinct: Load
define i32 @distinct(ptr %p) noinline {
  store i32 1, ptr @unseen
  store i32 2, ptr %p
  store i32 3, ptr @seen
  store i32 4, ptr @other
  %a = load i32, ptr @unseen
  %b = load i32, ptr @seen
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK @may_alias: Load
define i32 @may_alias(ptr %p) noinline {
  store i32 1, ptr @seen
  store i32 2, ptr %p
  %r = load i32, ptr @seen
  ret i32 %r
}

; CHECK-NOT @offsets: Load
define i32 @offsets(ptr %p, i64 %i) noinline {
  %j = add i64 %i, 1
  %here = getelementptr i32, ptr %p, i64 %i
  %next = getelementptr i32, ptr %p, i64 %j
  store i32 1, ptr %here
  store i32 2, ptr %next
  %r = load i32, ptr %here
  ret i32 %r
}

; CHECK @partly_overwritten: Load
define i32 @partly_overwritten(ptr %p) noinline {
  store i32 1, ptr %p
  %last = getelementptr i8, ptr %p, i64 3
  store i8 1, ptr %last
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-NOT @restricted: Load i32 %
; CHECK @restricted: MergeMem
define i32 @restricted(ptr noalias %p, ptr %q) noinline {
  %old = load i32, ptr %p
  store i32 1, ptr %p
  store i32 2, ptr %q
  %new = load i32, ptr %p
  %r = add i32 %old, %new
  ret i32 %r
}

; CHECK-NOT @tags: Load
define i32 @tags(ptr %p, ptr %q) noinline {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

; CHECK @char_tag: Load
define i32 @char_tag(ptr %p, ptr %q) noinline {
  store i32 1, ptr %p, !tbaa !4
  store i8 2, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

; CHECK @either_object: Load
define i32 @either_object(i1 %c) noinline {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %b
  store i32 2, ptr %p
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK-NOT @across_phi: Load
define i32 @across_phi(ptr %p, i1 %c) noinline {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-2 @dead_across_phi: Store
define i32 @dead_across_phi(ptr %p, i1 %c) noinline {
  store i32 1, ptr %p
  br i1 %c, label %left, label %join
left:
  store i32 2, ptr @unseen
  br label %join
join:
  store i32 3, ptr %p
  ret i32 0
}

; CHECK-2 @maybe_read: Store
define i32 @maybe_read(ptr %p, ptr %q) noinline {
  store i32 8, ptr %p
  %r = load i32, ptr %q
  store i32 3, ptr %p
  ret i32 %r
}

; The next trip's p[0] is this trip's p[1]: one base node does not mean one address.
define i32 @moving_base(ptr %start, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i1, %loop]
  %p = getelementptr i32, ptr %start, i64 %i
  %next = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %p
  %double = add i32 %v, %v
  store i32 %double, ptr %next
  store i32 %v, ptr %p
  %i1 = add i64 %i, 1
  %more = icmp ult i64 %i1, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %double
}

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}

; The choice is simplified once the load before it is forwarded, and still points into the object.
define i32 @chosen_by_load(ptr %p, i32 %x) noinline {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %p
  store i32 1, ptr %pair
  %back = load i32, ptr %p
  %zero = icmp eq i32 %back, 0
  %chosen = select i1 %zero, ptr %pair, ptr %second
  store i32 5, ptr %chosen
  %first = load i32, ptr %pair
  ret i32 %first
}

define i32 @main() {
  %p = alloca [4 x i32]
  %got1 = call i32 @distinct(ptr %p)
  %ok1 = icmp eq i32 %got1, 4
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @may_alias(ptr @seen)
  %ok2 = icmp eq i32 %got2, 2
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @offsets(ptr %p, i64 0)
  %ok3 = icmp eq i32 %got3, 1
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @partly_overwritten(ptr %p)
  %ok4 = icmp eq i32 %got4, 16777217
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @restricted(ptr %p, ptr @seen)
  %ok5 = icmp eq i32 %got5, 16777218
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @tags(ptr %p, ptr @seen)
  %ok6 = icmp eq i32 %got6, 1
  %status6 = select i1 %ok6, i32 %status5, i32 6
  %got7 = call i32 @char_tag(ptr %p, ptr %p)
  %ok7 = icmp eq i32 %got7, 2
  %status7 = select i1 %ok7, i32 %status6, i32 7
  %got8 = call i32 @either_object(i1 true)
  %ok8 = icmp eq i32 %got8, 2
  %status8 = select i1 %ok8, i32 %status7, i32 8
  %got9 = call i32 @across_phi(ptr %p, i1 false)
  %ok9 = icmp eq i32 %got9, 2
  %status9 = select i1 %ok9, i32 %status8, i32 9
  %got10 = call i32 @dead_across_phi(ptr %p, i1 true)
  %ok10 = icmp eq i32 %got10, 0
  %status10 = select i1 %ok10, i32 %status9, i32 10
  %got11 = call i32 @maybe_read(ptr %p, ptr %p)
  %ok11 = icmp eq i32 %got11, 8
  %status11 = select i1 %ok11, i32 %status10, i32 11
  %got12 = call i32 @moving_base(ptr %p, i64 3)
  %ok12 = icmp eq i32 %got12, 24
  %status12 = select i1 %ok12, i32 %status11, i32 12
  %got13 = call i32 @chosen_by_load(ptr %p, i32 0)
  %ok13 = icmp eq i32 %got13, 5
  %status13 = select i1 %ok13, i32 %status12, i32 13
  ret i32 %status13
}
