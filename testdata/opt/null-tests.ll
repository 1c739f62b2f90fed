; A pointer that walks an object is null only if it was from the start.
@four = global [4 x i32] zeroinitializer

; AFTER: ranges
; CHECK @inside: Cmp i1 eq %first\S*, 0
define i32 @inside(ptr %first, ptr %end) noinline {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %over = icmp eq ptr %p, %end
  br i1 %over, label %done, label %body
body:
  %none = icmp eq ptr %p, null
  %weight = select i1 %none, i32 100, i32 3
  %more = add i32 %sum, %weight
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br label %loop
done:
  ret i32 %sum
}

; CHECK @anywhere: Cmp i1 eq %p\S*, 0
define i32 @anywhere(ptr %first, ptr %end) noinline {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %over = icmp eq ptr %p, %end
  br i1 %over, label %done, label %body
body:
  %none = icmp eq ptr %p, null
  %weight = select i1 %none, i32 100, i32 3
  %more = add i32 %sum, %weight
  %next = getelementptr i32, ptr %p, i64 1
  br label %loop
done:
  ret i32 %sum
}

; CHECK @at_null: Cmp i1 eq %p\S*, 0
define i32 @at_null(ptr %first, ptr %end) noinline null_pointer_is_valid {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %over = icmp eq ptr %p, %end
  br i1 %over, label %done, label %body
body:
  %none = icmp eq ptr %p, null
  %weight = select i1 %none, i32 100, i32 3
  %more = add i32 %sum, %weight
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br label %loop
done:
  ret i32 %sum
}

define i32 @main() {
  %got1 = call i32 @inside(ptr @four, ptr getelementptr (i8, ptr @four, i64 16))
  %ok1 = icmp eq i32 %got1, 12
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @anywhere(ptr inttoptr (i64 -8 to ptr), ptr inttoptr (i64 8 to ptr))
  %ok2 = icmp eq i32 %got2, 109
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @at_null(ptr null, ptr inttoptr (i64 12 to ptr))
  %ok3 = icmp eq i32 %got3, 106
  %status3 = select i1 %ok3, i32 %status2, i32 3
  ret i32 %status3
}
