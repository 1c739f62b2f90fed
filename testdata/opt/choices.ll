; A load from one of several addresses becomes a choice of values, where each address is known to be good.
define internal ptr @larger(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  %r = select i1 %less, ptr %b, ptr %a
  ret ptr %r
}

; CHECK-NOT @largest: Local|Store
define i32 @largest(ptr %cells, i32 %least, i32 %other) noinline {
  %a = alloca i32
  %b = alloca i32
  store i32 %least, ptr %a
  store i32 %other, ptr %b
  %first = call ptr @larger(ptr %a, ptr %cells)
  %second = call ptr @larger(ptr %first, ptr %b)
  %r = load i32, ptr %second
  ret i32 %r
}

; CHECK-NOT @both_loaded: Select i64
define i32 @both_loaded(ptr %a, ptr %b) noinline {
  %at = call ptr @larger(ptr %a, ptr %b)
  %r = load i32, ptr %at
  ret i32 %r
}

; The value is read again after a store, which may have changed it.
; CHECK-NOT @stored_between: Local
define i32 @stored_between(ptr %cell, ptr %written) noinline {
  %a = alloca i32
  store i32 3, ptr %a
  %at = call ptr @larger(ptr %a, ptr %cell)
  store i32 77, ptr %written
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-NOT @field: Local
define i32 @field(i1 %c, i32 %x, i32 %y) noinline {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a1 = getelementptr i32, ptr %a, i64 1
  %b1 = getelementptr i32, ptr %b, i64 1
  store i32 %x, ptr %a1
  store i32 %y, ptr %b1
  %at = select i1 %c, ptr %a, ptr %b
  %at1 = getelementptr i32, ptr %at, i64 1
  %r = load i32, ptr %at1
  ret i32 %r
}

; The pointer may be null where it is not chosen.
; CHECK @never_loaded: Select i64
define i32 @never_loaded(ptr %given) noinline {
  %default = alloca i32
  store i32 5, ptr %default
  %isNull = icmp eq ptr %given, null
  %at = select i1 %isNull, ptr %default, ptr %given
  %r = load i32, ptr %at
  ret i32 %r
}

define weak void @release(ptr %p) {
  ret void
}

; A call may take away what was loaded before it.
; CHECK @freed_between: Select i64
define i32 @freed_between(ptr %page) noinline {
  %a = alloca i32
  store i32 9, ptr %a
  %at = call ptr @larger(ptr %a, ptr %page)
  call void @release(ptr %page)
  %r = load i32, ptr %at
  ret i32 %r
}

@calls = global i32 0
define void @count() noinline {
  %old = load volatile i32, ptr @calls
  %new = add i32 %old, 1
  store volatile i32 %new, ptr @calls
  ret void
}

; Each way to a merge reads only its own address, in its own state of memory.
; CHECK-NOT @merged: Local
define i32 @merged(ptr %given, i32 %x) noinline {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %isNull = icmp eq ptr %given, null
  br i1 %isNull, label %own, label %join
own:
  call void @count()
  store i32 %x, ptr %a
  br label %join
join:
  %at = phi ptr [ %a, %own ], [ %given, %entry ]
  %r = load i32, ptr %at
  ret i32 %r
}

; After the merge, the chosen object is written by its own name.
define i32 @written_after_merge(ptr %given) noinline {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %isNull = icmp eq ptr %given, null
  br i1 %isNull, label %own, label %join
own:
  call void @count()
  br label %join
join:
  %at = phi ptr [ %a, %own ], [ %given, %entry ]
  store i32 2, ptr %a
  %r = load i32, ptr %at
  ret i32 %r
}

; A merge of many ways is not worth a load on each.
; CHECK-1 @many_ways: Load
define i32 @many_ways(i32 %k, ptr %given) noinline {
entry:
  %a = alloca i32
  store i32 %k, ptr %a
  switch i32 %k, label %merge [
    i32 0, label %way0
    i32 1, label %way1
    i32 2, label %way2
    i32 3, label %way3
    i32 4, label %way4
    i32 5, label %way5
    i32 6, label %way6
    i32 7, label %way7
  ]
way0:
  %p0 = getelementptr i32, ptr %given, i64 0
  br label %merge
way1:
  %p1 = getelementptr i32, ptr %given, i64 1
  br label %merge
way2:
  %p2 = getelementptr i32, ptr %given, i64 4
  br label %merge
way3:
  %p3 = getelementptr i32, ptr %given, i64 9
  br label %merge
way4:
  %p4 = getelementptr i32, ptr %given, i64 16
  br label %merge
way5:
  %p5 = getelementptr i32, ptr %given, i64 25
  br label %merge
way6:
  %p6 = getelementptr i32, ptr %given, i64 36
  br label %merge
way7:
  %p7 = getelementptr i32, ptr %given, i64 49
  br label %merge
merge:
  %at = phi ptr [ %a, %entry ], [ %p0, %way0 ], [ %p1, %way1 ], [ %p2, %way2 ], [ %p3, %way3 ], [ %p4, %way4 ], [ %p5, %way5 ], [ %p6, %way6 ], [ %p7, %way7 ]
  %r = load i32, ptr %at
  ret i32 %r
}

; As std::min of a list: a loop over addresses is unrolled too, and then its choices are of constant ones.
; CHECK-NOT @least_of_three: Local|Region
define i32 @least_of_three(i32 %x, i32 %y, i32 %z) noinline {
entry:
  %list = alloca [3 x i32]
  %second = getelementptr inbounds i32, ptr %list, i64 1
  %third = getelementptr inbounds i32, ptr %list, i64 2
  %end = getelementptr inbounds i32, ptr %list, i64 3
  store i32 %x, ptr %list
  store i32 %y, ptr %second
  store i32 %z, ptr %third
  br label %test
test:
  %last = phi ptr [ %list, %entry ], [ %next, %body ]
  %best = phi ptr [ %list, %entry ], [ %better, %body ]
  %next = getelementptr inbounds i32, ptr %last, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %body, label %done
body:
  %new = load i32, ptr %next
  %old = load i32, ptr %best
  %less = icmp slt i32 %new, %old
  %better = select i1 %less, ptr %next, ptr %best
  br label %test
done:
  %r = load i32, ptr %best
  ret i32 %r
}

@ten = global i32 10
@twenty = global i32 20

define i32 @main() {
  %got1 = call i32 @largest(ptr @ten, i32 3, i32 4)
  %ok1 = icmp eq i32 %got1, 10
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @largest(ptr @ten, i32 13, i32 4)
  %ok2 = icmp eq i32 %got2, 13
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @largest(ptr @ten, i32 13, i32 14)
  %ok3 = icmp eq i32 %got3, 14
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @both_loaded(ptr @ten, ptr @twenty)
  %ok4 = icmp eq i32 %got4, 20
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @field(i1 true, i32 6, i32 7)
  %ok5 = icmp eq i32 %got5, 6
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @field(i1 false, i32 6, i32 7)
  %ok6 = icmp eq i32 %got6, 7
  %status6 = select i1 %ok6, i32 %status5, i32 6
  %got7 = call i32 @never_loaded(ptr null)
  %ok7 = icmp eq i32 %got7, 5
  %status7 = select i1 %ok7, i32 %status6, i32 7
  %got8 = call i32 @never_loaded(ptr @ten)
  %ok8 = icmp eq i32 %got8, 10
  %status8 = select i1 %ok8, i32 %status7, i32 8
  %got9 = call i32 @freed_between(ptr @ten)
  %ok9 = icmp eq i32 %got9, 10
  %status9 = select i1 %ok9, i32 %status8, i32 9
  %got10 = call i32 @merged(ptr null, i32 8)
  %ok10 = icmp eq i32 %got10, 8
  %status10 = select i1 %ok10, i32 %status9, i32 10
  %got11 = call i32 @merged(ptr @ten, i32 8)
  %ok11 = icmp eq i32 %got11, 10
  %status11 = select i1 %ok11, i32 %status10, i32 11
  %got12 = call i32 @written_after_merge(ptr null)
  %ok12 = icmp eq i32 %got12, 2
  %status12 = select i1 %ok12, i32 %status11, i32 12
  %got13 = call i32 @stored_between(ptr @ten, ptr @ten)
  %ok13 = icmp eq i32 %got13, 77
  %status13 = select i1 %ok13, i32 %status12, i32 13
  %got14 = call i32 @least_of_three(i32 5, i32 2, i32 4)
  %ok14 = icmp eq i32 %got14, 2
  %status14 = select i1 %ok14, i32 %status13, i32 14
  ret i32 %status14
}
