; What a branch proves makes later code cheaper, but only where it holds.

@table = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]

; The index is below the length and never negative, so its unsigned check goes.
; CHECK-NOT @bounds: Cmp u|Halt|Sext
define i32 @bounds(ptr %p, i32 %n) noinline {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%more, %body]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %check, label %done
check:
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %at
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  br label %head
fail:
  call void @llvm.trap()
  unreachable
done:
  ret i32 %sum
}

; Counting down from n - 1 stays below n.
; CHECK-NOT @downward: Halt
define i32 @downward(i32 %n) noinline {
entry:
  %last = add nsw i32 %n, -1
  br label %head
head:
  %i = phi i32 [%last, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%more, %body]
  %go = icmp sge i32 %i, 0
  br i1 %go, label %check, label %done
check:
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %more = xor i32 %sum, %i
  %next = add nsw i32 %i, -1
  br label %head
fail:
  call void @llvm.trap()
  unreachable
done:
  ret i32 %sum
}

; A counter that may wrap can turn negative.
; CHECK @wraps: Sext
define i32 @wraps(i8 %end) noinline {
entry:
  br label %head
head:
  %i = phi i8 [0, %entry], [%next, %head]
  %sum = phi i32 [0, %entry], [%more, %head]
  %long = sext i8 %i to i32
  %more = add i32 %sum, %long
  %next = add i8 %i, 100
  %go = icmp ne i8 %i, %end
  br i1 %go, label %head, label %done
done:
  ret i32 %more
}

; CHECK-NOT @guarded: SDiv|SRem|And
; CHECK @guarded: UDiv
define i32 @guarded(i32 %x) noinline {
entry:
  %small = icmp ult i32 %x, 200
  br i1 %small, label %yes, label %no
yes:
  %byte = and i32 %x, 255
  %q = sdiv i32 %byte, 7
  %r = srem i32 %x, 9
  %s = add i32 %q, %r
  ret i32 %s
no:
  ret i32 -1
}

; Both ways share one extension, and one of them has a negative value.
; CHECK @shared: Sext
define i64 @shared(i32 %x) noinline {
entry:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %yes, label %no
yes:
  %a = sext i32 %x to i64
  %twice = mul i64 %a, 6
  ret i64 %twice
no:
  %b = sext i32 %x to i64
  ret i64 %b
}

; The load comes before the test, so its index may be negative.
; CHECK @early_load: Sext
define i32 @early_load(ptr %p, i32 %i) noinline {
entry:
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %at
  %ok = icmp sge i32 %i, 0
  br i1 %ok, label %yes, label %no
yes:
  ret i32 %v
no:
  ret i32 0
}

; Either test bounds x, and a phi joins the two facts.
; CHECK-NOT @joined: And
define i32 @joined(i32 %x, ptr %p) noinline {
entry:
  %three = icmp eq i32 %x, 3
  br i1 %three, label %both, label %second
second:
  store volatile i32 1, ptr %p
  %nine = icmp eq i32 %x, 9
  br i1 %nine, label %both, label %no
both:
  %low = and i32 %x, 15
  store volatile i32 1, ptr %p
  ret i32 %low
no:
  ret i32 0
}

; AFTER: ssi
; CHECK @guarded: Sigma i32 .*; \[0, 199\]
; CHECK @joined: Phi i32 .*; \[3, 9\]

declare void @llvm.trap()

define i32 @main() {
  %a = call i32 @bounds(ptr @table, i32 8)
  %b = call i32 @downward(i32 7)
  %c = call i32 @wraps(i8 -56)
  %d = call i32 @guarded(i32 199)
  %e64 = call i64 @shared(i32 -4)
  %e = icmp ne i64 %e64, -4
  %middle = getelementptr i32, ptr @table, i64 4
  %f = call i32 @early_load(ptr %middle, i32 -2)
  %g = call i32 @joined(i32 9, ptr @table)
  %a1 = xor i32 %a, 36
  %b1 = xor i32 %b, 7
  %c1 = xor i32 %c, 44
  %d1 = xor i32 %d, 29
  %e1 = zext i1 %e to i32
  %g1 = xor i32 %g, 9
  %ab = or i32 %a1, %b1
  %cd = or i32 %c1, %d1
  %ef = or i32 %e1, %f
  %abcd = or i32 %ab, %cd
  %efg = or i32 %ef, %g1
  %all = or i32 %abcd, %efg
  ret i32 %all
}

; The end of an object's life names the object itself, whatever is known of its address.
define i1 @object_compared(ptr %other) noinline {
entry:
  %object = alloca [8 x i64]
  call void @llvm.lifetime.start.p0(i64 64, ptr %object)
  store volatile ptr %object, ptr %other
  %below = icmp ult ptr %object, %other
  br i1 %below, label %again, label %done
again:
  %middle = load volatile ptr, ptr %other
  %within = icmp ult ptr %object, %middle
  br i1 %within, label %early, label %done
early:
  store volatile ptr %object, ptr %middle
  call void @llvm.lifetime.end.p0(i64 64, ptr %object)
  ret i1 true
done:
  call void @llvm.lifetime.end.p0(i64 64, ptr %object)
  ret i1 false
}
