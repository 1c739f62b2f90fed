; Counts the primes below 1000 by trial division, and prints how many there are.
@format = private constant [11 x i8] c"%d primes\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %candidate
candidate:
  %n = phi i32 [2, %entry], [%next, %judged]
  %count = phi i32 [0, %entry], [%counted, %judged]
  br label %divisor
divisor:
  %d = phi i32 [2, %candidate], [%larger, %divide]
  %square = mul i32 %d, %d
  %done = icmp ugt i32 %square, %n
  br i1 %done, label %judged, label %divide
divide:
  %rest = urem i32 %n, %d
  %larger = add i32 %d, 1
  %divides = icmp eq i32 %rest, 0
  br i1 %divides, label %judged, label %divisor
judged:
  %prime = phi i32 [1, %divisor], [0, %divide]
  %counted = add i32 %count, %prime
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %candidate, label %exit
exit:
  call i32 (ptr, ...) @printf(ptr @format, i32 %counted)
  ret i32 0
}
