; Loops whose vectors depend on seeing through the way that C spells them.

; CPU: x86-64
; CHECK @allPositive: Load <4 x i32>
define i8 @allPositive(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %ok = phi i8 [1, %entry], [%still, %latch]
  %p = getelementptr i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %positive = icmp sgt i32 %x, 0
  %bit = trunc i8 %ok to i1
  %left = zext i1 %bit to i32
  %right = zext i1 %positive to i32
  %both = and i32 %left, %right
  %holds = icmp ne i32 %both, 0
  %still = zext i1 %holds to i8
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %still
}

; 456 is no byte, though its low bits are those of 200.
; CHECK @score: Load <16 x i8>
define i32 @score(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%total, %latch]
  %p = getelementptr i8, ptr %from, i64 %i
  %byte = load i8, ptr %p
  %x = zext i8 %byte to i32
  switch i32 %x, label %other [i32 65, label %letter  i32 201, label %letter  i32 456, label %latch  i32 0, label %latch]
letter:
  %five = add i32 %sum, 5
  br label %latch
other:
  %one = add i32 %sum, 1
  br label %latch
latch:
  %total = phi i32 [%five, %letter], [%one, %other], [%sum, %loop], [%sum, %loop]
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

; CHECK @bigEndian: ByteSwap <8 x i16>
define void @bigEndian(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i16, ptr %from, i64 %i
  %p1 = getelementptr i8, ptr %p, i64 1
  %b0 = load i8, ptr %p
  %b1 = load i8, ptr %p1
  %w0 = zext i8 %b0 to i16
  %w1 = zext i8 %b1 to i16
  %high = shl i16 %w0, 8
  %word = or i16 %high, %w1
  %q = getelementptr i16, ptr %to, i64 %i
  store i16 %word, ptr %q
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @toFloat: UIntToFloat <4 x f32>
define void @toFloat(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %y = uitofp i32 %x to float
  %q = getelementptr float, ptr %to, i64 %i
  store float %y, ptr %q
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK @blend: UDiv <\d+ x i16>
define void @blend(ptr noalias %to, ptr noalias %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i8, ptr %from, i64 %i
  %q = getelementptr i8, ptr %to, i64 %i
  %alpha = load i8, ptr %p
  %under = load i8, ptr %q
  %w = zext i8 %alpha to i32
  %x = zext i8 %under to i32
  %rest = sub i32 255, %w
  %kept = mul i32 %x, %rest
  %laid = mul i32 %w, 250
  %sum = add i32 %kept, %laid
  %scaled = udiv i32 %sum, 255
  %y = trunc i32 %scaled to i8
  store i8 %y, ptr %q
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

@in = global [256 x i8] zeroinitializer
@out = global [256 x i8] zeroinitializer

define i32 @main() {
  call void @llvm.memset.p0.i64(ptr @in, i8 65, i64 256, i1 false)
  %all = call i8 @allPositive(ptr @out, ptr @in, i64 64)
  store i32 u0xc9c80081, ptr getelementptr (i8, ptr @in, i64 8)
  %notAll = call i8 @allPositive(ptr @out, ptr @in, i64 64)
  %score = call i32 @score(ptr @out, ptr @in, i64 256)
  call void @toFloat(ptr @out, ptr @in, i64 64)
  %float = load float, ptr getelementptr (i8, ptr @out, i64 8)
  call void @bigEndian(ptr @out, ptr @in, i64 128)
  %swapped = load i32, ptr getelementptr (i8, ptr @out, i64 8)
  call void @blend(ptr @out, ptr @in, i64 256)
  %blended = load i8, ptr getelementptr (i8, ptr @out, i64 10)
  %c0 = icmp ule i8 %all, %notAll
  %c1 = icmp ne i32 %score, 1267
  %c2 = fcmp une float %float, 3385327872.0
  %c3 = icmp ne i32 %swapped, u0xc8c98100
  %c4 = icmp ne i8 %blended, -17
  %any1 = or i1 %c0, %c1
  %any2 = or i1 %any1, %c2
  %any3 = or i1 %any2, %c3
  %any4 = or i1 %any3, %c4
  %failed = zext i1 %any4 to i32
  ret i32 %failed
}
