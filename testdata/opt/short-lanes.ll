; C computes in int, but vectors use the shortest lanes that hold the values.
@text = global [64 x i8] c"\0B\30\55\7A\9F\C4\E9\0E\33\58\7D\A2\C7\EC\11\36\5B\80\A5\CA\EF\14\39\5E\83\A8\CD\F2\17\3C\61\86\AB\D0\F5\1A\3F\64\89\AE\D3\F8\1D\42\67\8C\B1\D6\FB\20\45\6A\8F\B4\D9\FE\23\48\6D\92\B7\DC\01\26"

; CHECK @distance: SumDistances <2 x i64>
; CHECK-NOT @distance: <16 x i32>
define i32 @distance(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i8, ptr %p, i64 %i
  %after = getelementptr i8, ptr %at, i64 1
  %a = load i8, ptr %at
  %b = load i8, ptr %after
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %difference = sub i32 %x, %y
  %term = call i32 @llvm.abs.i32(i32 %difference, i1 false)
  %sum1 = add i32 %sum, %term
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; CHECK @blend: UDiv <16 x i16>
define i32 @blend(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i8, ptr %p, i64 %i
  %after = getelementptr i8, ptr %at, i64 1
  %a = load i8, ptr %at
  %b = load i8, ptr %after
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %product = mul i32 %x, %y
  %term = udiv i32 %product, 255
  %sum1 = add i32 %sum, %term
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

; This product needs 17 bits.
; CHECK-NOT @too_long: UDiv <16 x i16>
define i32 @too_long(ptr %p, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%sum1, %latch]
  %at = getelementptr i8, ptr %p, i64 %i
  %after = getelementptr i8, ptr %at, i64 1
  %a = load i8, ptr %at
  %b = load i8, ptr %after
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %more_y = add i32 %y, 3
  %product = mul i32 %x, %more_y
  %term = udiv i32 %product, 255
  %sum1 = add i32 %sum, %term
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum1
}

declare i32 @llvm.abs.i32(i32, i1)

define i32 @main() {
  %got1 = call i32 @distance(ptr @text, i64 50)
  %ok1 = icmp eq i32 %got1, 3124
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @blend(ptr @text, i64 50)
  %ok2 = icmp eq i32 %got2, 3571
  %status2 = select i1 %ok2, i32 %status1, i32 2
  %got3 = call i32 @too_long(ptr @text, i64 50)
  %ok3 = icmp eq i32 %got3, 3646
  %status3 = select i1 %ok3, i32 %status2, i32 3
  ret i32 %status3
}
