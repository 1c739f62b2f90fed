; optsize and minsize, which -Os and -Oz give to every function, leave out what grows code.

@noted = global i64 0

; This is unswitched, and one of its versions is vectorized.
; CHECK @fill: Phi <2 x i64>
define void @fill(ptr %to, i64 %n, i1 %which) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %next]
  %at = getelementptr i64, ptr %to, i64 %i
  store i64 %i, ptr %at
  br i1 %which, label %note, label %next
note:
  store volatile i64 %i, ptr @noted
  br label %next
next:
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-1 @fill_small: = Store
define void @fill_small(ptr %to, i64 %n, i1 %which) noinline optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %next]
  %at = getelementptr i64, ptr %to, i64 %i
  store i64 %i, ptr %at
  br i1 %which, label %note, label %next
note:
  store volatile i64 %i, ptr @noted
  br label %next
next:
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @mix(i64 %x) {
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  store volatile i64 %x, ptr @noted
  ret i64 %x
}

; CHECK-NOT @thrice: Call|Phi
define void @thrice() noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %mixed = call i64 @mix(i64 %i)
  store volatile i64 %mixed, ptr @noted
  store volatile i64 %i, ptr @noted
  store volatile i64 %mixed, ptr @noted
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @thrice_small: Phi i64
define void @thrice_small() noinline optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %mixed = call i64 @mix(i64 %i)
  store volatile i64 %mixed, ptr @noted
  store volatile i64 %i, ptr @noted
  store volatile i64 %mixed, ptr @noted
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-1 @thrice_smallest: = Call
define void @thrice_smallest() noinline minsize {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %mixed = call i64 @mix(i64 %i)
  store volatile i64 %mixed, ptr @noted
  store volatile i64 %i, ptr @noted
  store volatile i64 %mixed, ptr @noted
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

@memory = global [40 x i64] zeroinitializer

define i32 @main() {
  call void @fill(ptr @memory, i64 20, i1 false)
  call void @fill_small(ptr getelementptr (i64, ptr @memory, i64 10), i64 30, i1 true)
  call void @thrice_smallest()
  %first = load i64, ptr getelementptr (i64, ptr @memory, i64 9)
  %last = load i64, ptr getelementptr (i64, ptr @memory, i64 39)
  %noted = load i64, ptr @noted
  %both = add i64 %first, %last
  %all = add i64 %both, %noted
  %wrong = icmp ne i64 %all, 40
  %status = zext i1 %wrong to i32
  ret i32 %status
}
