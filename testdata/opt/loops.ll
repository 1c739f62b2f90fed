; Loops are rotated, their counters widened, their invariants hoisted, and short ones unrolled.
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

; AFTER: hoist
; CHECK-2 @indexed: If
; CHECK @indexed: Phi i64
; CHECK-NOT @indexed: [SZ]ext
define i32 @indexed(ptr %p, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %wide
  %v = load i32, ptr %at
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; This counter may wrap.
; CHECK-NOT @wrapping: Phi i64
define i32 @wrapping(ptr %p, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %wide
  %v = load i32, ptr %at
  %sum1 = add i32 %sum, %v
  %i1 = add i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; CHECK-NOT @short: If|Phi
; CHECK-4 @short: Load
define i32 @short(ptr %p) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %wide
  %v = load i32, ptr %at
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; CHECK-1 @long: If
define i32 @long() noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, 1000
  br i1 %more, label %body, label %done
body:
  %v = and i32 %i, 1
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; CHECK-NOT @product: Mul
define i32 @product(i32 %k, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = mul i32 %i, %k
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; The load and the division leave the loop, but stay behind its guard.
; CHECK-2 @invariant: (Load|SDiv) .* at %\d+$
define i32 @invariant(ptr %p, i32 %d, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load i32, ptr %p
  %v = sdiv i32 %x, %d
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; What the loop stores, it need not load again.
; CHECK @accumulate: Load .* at %\d+$
; CHECK-1 @accumulate: Load
define i32 @accumulate(ptr %p, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %old = load i32, ptr %p
  %v = add i32 %old, %i
  store i32 %v, ptr %p
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

; CHECK @overwritten: Load .* at %body
define i32 @overwritten(ptr %p, ptr %q, i32 %n) noinline {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%i1, %body]
  %sum = phi i32 [0, %entry], [%sum1, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = load i32, ptr %p
  store i32 %i, ptr %q
  %sum1 = add i32 %sum, %v
  %i1 = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

define i32 @main() {
  %got1 = call i32 @indexed(ptr @table, i32 3)
  %ok1 = icmp eq i32 %got1, 6
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @wrapping(ptr @table, i32 4)
  %ok2 = icmp eq i32 %got2, 10
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @short(ptr @table)
  %ok3 = icmp eq i32 %got3, 10
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @long()
  %ok4 = icmp eq i32 %got4, 500
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @product(i32 7, i32 4)
  %ok5 = icmp eq i32 %got5, 42
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @invariant(ptr null, i32 0, i32 0)
  %ok6 = icmp eq i32 %got6, 0
  %status6 = select i1 %ok6, i32 %status5, i32 6
  %got7 = call i32 @invariant(ptr @table, i32 -1, i32 3)
  %ok7 = icmp eq i32 %got7, -3
  %status7 = select i1 %ok7, i32 %status6, i32 7
  %got8 = call i32 @accumulate(ptr @table, i32 3)
  %ok8 = icmp eq i32 %got8, 7
  %status8 = select i1 %ok8, i32 %status7, i32 8
  %got9 = call i32 @overwritten(ptr @table, ptr @table, i32 3)
  %ok9 = icmp eq i32 %got9, 5
  %status9 = select i1 %ok9, i32 %status8, i32 9
  ret i32 %status9
}
