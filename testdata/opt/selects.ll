; Small diamonds become selects. Those with a guard or a likely way stay branches.

; CHECK-NOT @nested: If
; CHECK-2 @nested: SMax|SMin
define i32 @nested(i32 %x) noinline {
entry:
  %low = icmp slt i32 %x, 0
  br i1 %low, label %done, label %upper
upper:
  %high = icmp sgt i32 %x, 255
  br i1 %high, label %done, label %inside
inside:
  br label %done
done:
  %r = phi i32 [0, %entry], [255, %upper], [%x, %inside]
  ret i32 %r
}

; CHECK @guarded: If
define i32 @guarded(ptr %p) noinline {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %done, label %read
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [-1, %entry], [%v, %read]
  ret i32 %r
}

; CHECK @likely: If
define i32 @likely(i32 %x) noinline {
entry:
  %rare = icmp eq i32 %x, 9
  br i1 %rare, label %other, label %done, !prof !0
other:
  br label %done
done:
  %r = phi i32 [%x, %entry], [5, %other]
  ret i32 %r
}

@log = global i32 0

; CHECK-1 @digit: If
define i32 @digit(i32 %c) noinline {
entry:
  %low = icmp sge i32 %c, 48
  br i1 %low, label %upper, label %no
upper:
  %high = icmp sle i32 %c, 57
  br i1 %high, label %yes, label %no
yes:
  store i32 %c, ptr @log
  ret i32 1
no:
  ret i32 0
}

!0 = !{!"branch_weights", i32 1, i32 2000}

@node = global [3 x i32] [i32 10, i32 20, i32 30]

; CHECK-NOT @child: If
; CHECK-2 @child: Load
define i32 @child(ptr %node, i32 %wanted) noinline {
entry:
  %key = load i32, ptr %node
  %less = icmp slt i32 %wanted, %key
  br i1 %less, label %left, label %right
left:
  %at.left = getelementptr i32, ptr %node, i64 1
  %l = load i32, ptr %at.left
  br label %done
right:
  %at.right = getelementptr i32, ptr %node, i64 2
  %r = load i32, ptr %at.right
  br label %done
done:
  %next = phi i32 [%r, %right], [%l, %left]
  ret i32 %next
}

; Only the way on which both conditions hold knows anything of either.
; CHECK-1 @tested: Select
define i32 @tested(i1 %a, i1 %b, i32 %new, i32 %old, ptr %p) noinline {
entry:
  %one = select i1 %a, i32 %new, i32 %old
  %other = select i1 %b, i32 %new, i32 %old
  %both = and i1 %a, %b
  br i1 %both, label %yes, label %no
yes:
  store i32 10, ptr %p
  br label %done
no:
  br label %done
done:
  %r = phi i32 [%one, %yes], [%other, %no]
  ret i32 %r
}

define i32 @main() {
  %got1 = call i32 @nested(i32 -3)
  %ok1 = icmp eq i32 %got1, 0
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @nested(i32 300)
  %ok2 = icmp eq i32 %got2, 255
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @nested(i32 7)
  %ok3 = icmp eq i32 %got3, 7
  %status3 = select i1 %ok3, i32 %status2, i32 3
  %got4 = call i32 @guarded(ptr null)
  %ok4 = icmp eq i32 %got4, -1
  %status4 = select i1 %ok4, i32 %status3, i32 4
  %got5 = call i32 @likely(i32 9)
  %ok5 = icmp eq i32 %got5, 5
  %status5 = select i1 %ok5, i32 %status4, i32 5
  %got6 = call i32 @digit(i32 47)
  %ok6 = icmp eq i32 %got6, 0
  %status6 = select i1 %ok6, i32 %status5, i32 6
  %got7 = call i32 @digit(i32 48)
  %ok7 = icmp eq i32 %got7, 1
  %status7 = select i1 %ok7, i32 %status6, i32 7
  %got8 = call i32 @digit(i32 58)
  %ok8 = icmp eq i32 %got8, 0
  %status8 = select i1 %ok8, i32 %status7, i32 8
  %got9 = call i32 @child(ptr @node, i32 9)
  %ok9 = icmp eq i32 %got9, 20
  %status9 = select i1 %ok9, i32 %status8, i32 9
  %got10 = call i32 @child(ptr @node, i32 10)
  %ok10 = icmp eq i32 %got10, 30
  %status10 = select i1 %ok10, i32 %status9, i32 10
  %got11 = call i32 @tested(i1 true, i1 true, i32 1, i32 2, ptr @node)
  %ok11 = icmp eq i32 %got11, 1
  %status11 = select i1 %ok11, i32 %status10, i32 11
  %got12 = call i32 @tested(i1 false, i1 true, i32 1, i32 2, ptr @node)
  %ok12 = icmp eq i32 %got12, 1
  %status12 = select i1 %ok12, i32 %status11, i32 12
  %got13 = call i32 @tested(i1 true, i1 false, i32 1, i32 2, ptr @node)
  %ok13 = icmp eq i32 %got13, 2
  %status13 = select i1 %ok13, i32 %status12, i32 13
  ret i32 %status13
}
