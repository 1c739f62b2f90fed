; An edge that decides a branch goes straight to where the branch would.

@log = global i32 0

; The value of a && b is never made.
; CHECK-NOT @both: Phi i1|Select i1|And i1
define i32 @both(ptr %p, i32 %n) noinline {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %second, label %test
second:
  %v = load volatile i32, ptr %p
  %other = icmp ne i32 %v, %i
  br label %test
test:
  %go = phi i1 [false, %head], [%other, %second]
  br i1 %go, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}

; The joins of an inlined predicate. The store in the block is copied, and the count keeps its value.
; CHECK-2 @predicate: = If
define i32 @predicate(i32 %x, ptr %p) noinline {
entry:
  %small = icmp slt i32 %x, 10
  br i1 %small, label %low, label %high
low:
  store volatile i32 1, ptr @log
  %odd = trunc i32 %x to i1
  br i1 %odd, label %odd.x, label %inner
odd.x:
  store volatile i32 2, ptr @log
  br label %inner
inner:
  %kind = phi i32 [0, %low], [5, %odd.x]
  br label %test
high:
  store volatile i32 3, ptr @log
  br label %test
test:
  %result = phi i32 [%kind, %inner], [7, %high]
  %count = add i32 %result, %x
  store i32 %count, ptr %p
  %zero = icmp eq i32 %result, 0
  br i1 %zero, label %no, label %yes
no:
  store volatile i32 4, ptr @log
  ret i32 %count
yes:
  %stored = load volatile i32, ptr %p
  %sum = add i32 %stored, %count
  ret i32 %sum
}

; CHECK-1 @repeated: = If
define i32 @repeated(i32 %x) noinline {
entry:
  %a = icmp sgt i32 %x, 0
  br i1 %a, label %first, label %between
first:
  store volatile i32 1, ptr @log
  br label %between
between:
  %v = load volatile i32, ptr @log
  %b = icmp sgt i32 %x, 0
  br i1 %b, label %second, label %done
second:
  store volatile i32 2, ptr @log
  ret i32 %v
done:
  ret i32 -1
}

; A block with this much in it is not copied.
; CHECK-9 @large: Ordered load
define i32 @large(i1 %c) noinline {
entry:
  br i1 %c, label %first, label %between
first:
  store volatile i32 1, ptr @log
  br label %between
between:
  %v1 = load volatile i32, ptr @log
  %v2 = load volatile i32, ptr @log
  %v3 = load volatile i32, ptr @log
  %v4 = load volatile i32, ptr @log
  %v5 = load volatile i32, ptr @log
  %v6 = load volatile i32, ptr @log
  %v7 = load volatile i32, ptr @log
  %v8 = load volatile i32, ptr @log
  %v9 = load volatile i32, ptr @log
  br i1 %c, label %second, label %done
second:
  store volatile i32 2, ptr @log
  ret i32 %v9
done:
  ret i32 -1
}

; Threading through the head of this loop would give it two entries.
; AFTER: thread
; CHECK-1 @head: Phi i1
define i32 @head(i1 %c, i32 %n) noinline {
entry:
  br i1 %c, label %other, label %loop
other:
  store volatile i32 1, ptr @log
  br label %loop
loop:
  %even = phi i1 [true, %entry], [false, %other], [false, %a], [true, %b]
  %i = phi i32 [0, %entry], [0, %other], [%ia, %a], [%ib, %b]
  br i1 %even, label %a, label %b
a:
  %ia = add i32 %i, 1
  br label %loop
b:
  %ib = add i32 %i, 10
  %more = icmp slt i32 %ib, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %ib
}

define i32 @main() {
  %p = alloca i32
  store i32 3, ptr %p
  %a = call i32 @both(ptr %p, i32 9)
  %b = call i32 @both(ptr %p, i32 2)
  %c = call i32 @predicate(i32 4, ptr %p)
  %d = call i32 @predicate(i32 3, ptr %p)
  %e = call i32 @predicate(i32 20, ptr %p)
  %f = call i32 @repeated(i32 1)
  %g = call i32 @repeated(i32 0)
  %h = call i32 @large(i1 true)
  %i = call i32 @head(i1 true, i32 15)
  %ab = mul i32 %a, %b
  %cd = mul i32 %c, %d
  %ef = mul i32 %e, %f
  %gh = mul i32 %g, %h
  %s1 = add i32 %ab, %cd
  %s2 = add i32 %ef, %gh
  %s3 = add i32 %s1, %s2
  %s4 = add i32 %s3, %i
  %status = sub i32 %s4, 144
  ret i32 %status
}
