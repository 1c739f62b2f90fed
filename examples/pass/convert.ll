define internal double @ratio(double %x, double %y) {
  %quotient = fdiv double %x, %y
  ret double %quotient
}

; The divisor is a constant only once the call is inlined.
define double @celsius(double %fahrenheit) {
  %above = fsub double %fahrenheit, 32.0
  %degrees = call double @ratio(double %above, double 1.8)
  ret double %degrees
}

; This divisor is not a constant, so its division stays.
define double @speed(double %metres, double %hours) {
  %kilometres = fdiv double %metres, 1000.0
  %speed = fdiv double %kilometres, %hours
  ret double %speed
}
