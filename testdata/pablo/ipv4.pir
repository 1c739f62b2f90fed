; Marks each byte that ends a match of [0-9]{1,3}[.][0-9]{1,3}[.][0-9]{1,3}[.][0-9]
.input %basis0, %basis1, %basis2, %basis3, %basis4, %basis5, %basis6, %basis7
.output %matches
entry:
  %t1 = xor %basis6, -1
  %t2 = xor %basis5, -1
  %t3 = and %t2, %t1
  %t4 = xor %basis4, -1
  %t5 = or %t4, %t3
  %t6 = and %basis3, %t5
  %t7 = and %basis2, %t6
  %t8 = xor %basis1, -1
  %t9 = and %t8, %t7
  %t10 = xor %basis0, -1
  %t11 = and %t10, %t9
  %t12 = shl %t11, 1
  %t13 = and %t12, %t11
  %t14 = shl %t13, 1
  %t15 = or %t12, %t14
  %t16 = and %t15, %t11
  %t17 = shl %t16, 1
  %t18 = or %t15, %t17
  %t19 = xor %basis7, -1
  %t20 = and %basis6, %t19
  %t21 = and %basis5, %t20
  %t22 = and %basis4, %t21
  %t23 = xor %basis3, -1
  %t24 = and %t23, %t22
  %t25 = and %basis2, %t24
  %t26 = and %t8, %t25
  %t27 = and %t10, %t26
  %t28 = and %t18, %t27
  %t29 = shl %t28, 1
  %t30 = and %t29, %t11
  %t31 = shl %t30, 1
  %t32 = and %t31, %t11
  %t33 = shl %t32, 1
  %t34 = or %t31, %t33
  %t35 = and %t34, %t11
  %t36 = shl %t35, 1
  %t37 = or %t34, %t36
  %t38 = and %t37, %t27
  %t39 = shl %t38, 1
  %t40 = and %t39, %t11
  %t41 = shl %t40, 1
  %t42 = and %t41, %t11
  %t43 = shl %t42, 1
  %t44 = or %t41, %t43
  %t45 = and %t44, %t11
  %t46 = shl %t45, 1
  %t47 = or %t44, %t46
  %t48 = and %t47, %t27
  %t49 = shl %t48, 1
  %matches = and %t49, %t11
  ret
