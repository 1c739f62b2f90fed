; Marks each byte that ends a match of [a-z][a-z][A-Z][a-z]+[A-Z]
.input %basis0, %basis1, %basis2, %basis3, %basis4, %basis5, %basis6, %basis7
.output %matches
entry:
  %t1 = or %basis6, %basis7
  %t2 = or %basis5, %t1
  %t3 = or %basis4, %t2
  %t4 = xor %basis7, -1
  %t5 = xor %basis6, -1
  %t6 = or %t5, %t4
  %t7 = xor %basis5, -1
  %t8 = and %t7, %t6
  %t9 = xor %basis4, -1
  %t10 = or %t9, %t8
  %t11 = and %basis3, %t10
  %t12 = xor %basis3, -1
  %t13 = and %t12, %t3
  %t14 = or %t11, %t13
  %t15 = and %basis2, %t14
  %t16 = and %basis1, %t15
  %t17 = xor %basis0, -1
  %t18 = and %t17, %t16
  %t19 = shl %t18, 1
  %t20 = and %t19, %t18
  %t21 = shl %t20, 1
  %t22 = xor %basis2, -1
  %t23 = and %t22, %t14
  %t24 = and %basis1, %t23
  %t25 = and %t17, %t24
  %t26 = and %t21, %t25
  %t27 = shl %t26, 1
  %t28 = and %t27, %t18
  %t29 = shl %t28, 1
  %t30 = and %t29, %t18
  %t31 = add %t30, %t18
  %t32 = xor %t31, %t18
  %t33 = or %t32, %t29
  %matches = and %t33, %t25
  ret
