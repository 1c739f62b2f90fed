; A branch on a loop's data that guards an ordered sum of floats goes, even with a load in its arm.

; CHECK-1 @filter: If
; CHECK-1 @filter: Select ptr|Select i64
; CHECK-1 @filter: Select f64
define double @filter(ptr %keys, ptr %values, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %join]
  %sum = phi double [-0.0, %entry], [%after, %join]
  %keyAt = getelementptr i32, ptr %keys, i64 %i
  %key = load i32, ptr %keyAt
  %passes = icmp slt i32 %key, 24
  br i1 %passes, label %add, label %join
add:
  %valueAt = getelementptr double, ptr %values, i64 %i
  %value = load double, ptr %valueAt
  %more = fadd double %sum, %value
  br label %join
join:
  %after = phi double [%sum, %loop], [%more, %add]
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret double %after
}

; A condition on the sum itself would put the loads in its chain of dependences.
; CHECK-NOT @capped: Select f64
define double @capped(ptr %values, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %join]
  %sum = phi double [0.0, %entry], [%after, %join]
  %passes = fcmp olt double %sum, 3.0
  br i1 %passes, label %add, label %join
add:
  %valueAt = getelementptr double, ptr %values, i64 %i
  %value = load double, ptr %valueAt
  %more = fadd double %sum, %value
  br label %join
join:
  %after = phi double [%sum, %loop], [%more, %add]
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret double %after
}

; A sum that may be regrouped waits for the vectorizer, which here has no masked load.
; CHECK @regrouped: Select ptr|Select i64
; CHECK @regrouped: Select f64
define double @regrouped(ptr %keys, ptr %values, i64 %n, i64 %step) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %join]
  %sum = phi double [-0.0, %entry], [%after, %join]
  %keyAt = getelementptr i32, ptr %keys, i64 %i
  %key = load i32, ptr %keyAt
  %passes = icmp slt i32 %key, 24
  br i1 %passes, label %add, label %join
add:
  %row = mul i64 %i, %step
  %valueAt = getelementptr double, ptr %values, i64 %row
  %value = load double, ptr %valueAt, !tbaa !0
  %more = fadd reassoc double %sum, %value
  br label %join
join:
  %after = phi double [%sum, %loop], [%more, %add]
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret double %after
}

!0 = !{!1, !1, i64 0}
!1 = !{!"double", !2, i64 0}
!2 = !{!"types"}

@keys = global [4 x i32] [i32 30, i32 24, i32 5, i32 23]
@values = global [4 x double] [double 1.0, double 2.0, double 4.0, double 8.0]

define i32 @main() {
  %some = call double @filter(ptr @keys, ptr @values, i64 4)
  %ok1 = fcmp oeq double %some, 12.0
  %status1 = select i1 %ok1, i32 0, i32 1
  ; No row passes, so nothing reads the null pointer and the zero keeps its sign.
  %none = call double @filter(ptr @keys, ptr null, i64 2)
  %bits = bitcast double %none to i64
  %ok2 = icmp eq i64 %bits, -9223372036854775808
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %few = call double @capped(ptr @values, i64 9)
  %ok3 = fcmp oeq double %few, 3.0
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %same = call double @regrouped(ptr @keys, ptr @values, i64 4, i64 1)
  %nothing = call double @regrouped(ptr @keys, ptr null, i64 2, i64 1)
  %both = fadd double %same, %nothing
  %ok4 = fcmp oeq double %both, 12.0
  %status4 = select i1 %ok4, i32 %status3, i32 4
  ret i32 %status4
}
