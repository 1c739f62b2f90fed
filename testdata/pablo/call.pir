; Marks each byte that ends a match of [a-z_][a-zA-Z0-9_]*([.][a-zA-Z_][a-zA-Z0-9_]*)+[(]
.input %basis0, %basis1, %basis2, %basis3, %basis4, %basis5, %basis6, %basis7
.output %matches
entry:
  %t1 = and %basis6, %basis7
  %t2 = and %basis5, %t1
  %t3 = and %basis4, %t2
  %t4 = and %basis3, %t3
  %t5 = or %basis6, %basis7
  %t6 = or %basis5, %t5
  %t7 = or %basis4, %t6
  %t8 = xor %basis7, -1
  %t9 = xor %basis6, -1
  %t10 = or %t9, %t8
  %t11 = xor %basis5, -1
  %t12 = and %t11, %t10
  %t13 = xor %basis4, -1
  %t14 = or %t13, %t12
  %t15 = and %basis3, %t14
  %t16 = xor %basis3, -1
  %t17 = and %t16, %t7
  %t18 = or %t15, %t17
  %t19 = and %basis2, %t18
  %t20 = xor %basis2, -1
  %t21 = and %t20, %t4
  %t22 = or %t19, %t21
  %t23 = and %basis1, %t22
  %t24 = xor %basis0, -1
  %t25 = and %t24, %t23
  %t26 = shl %t25, 1
  %t27 = and %t11, %t9
  %t28 = or %t13, %t27
  %t29 = and %basis3, %t28
  %t30 = and %basis2, %t29
  %t31 = or %t2, %t12
  %t32 = or %t13, %t31
  %t33 = and %basis3, %t32
  %t34 = or %t33, %t17
  %t35 = and %t20, %t34
  %t36 = or %t19, %t35
  %t37 = and %basis1, %t36
  %t38 = xor %basis1, -1
  %t39 = and %t38, %t30
  %t40 = or %t37, %t39
  %t41 = and %t24, %t40
  %t42 = and %t26, %t41
  %t43 = add %t42, %t41
  %t44 = xor %t43, %t41
  %t45 = or %t44, %t26
  %t46 = and %basis6, %t8
  %t47 = and %basis5, %t46
  %t48 = and %basis4, %t47
  %t49 = and %t16, %t48
  %t50 = and %basis2, %t49
  %t51 = and %t38, %t50
  %t52 = and %t24, %t51
  %t53 = and %t45, %t52
  %t54 = shl %t53, 1
  %t55 = and %t24, %t37
  %t56 = and %t54, %t55
  %t57 = shl %t56, 1
  %t58 = and %t57, %t41
  %t59 = add %t58, %t41
  %t60 = xor %t59, %t41
  %t61 = or %t60, %t57
  br %loop61
loop61:
  %new61 = phi [%t61, %entry], [%t71, %loop61]
  %seen61 = phi [%t61, %entry], [%t72, %loop61]
  %t62 = and %new61, %t52
  %t63 = shl %t62, 1
  %t64 = and %t63, %t55
  %t65 = shl %t64, 1
  %t66 = and %t65, %t41
  %t67 = add %t66, %t41
  %t68 = xor %t67, %t41
  %t69 = or %t68, %t65
  %t70 = xor %seen61, -1
  %t71 = and %t69, %t70
  %t72 = or %seen61, %t71
  cb %t71, %loop61, %done61
done61:
  %t73 = and %t9, %t8
  %t74 = and %t11, %t73
  %t75 = and %basis4, %t74
  %t76 = and %t16, %t75
  %t77 = and %basis2, %t76
  %t78 = and %t38, %t77
  %t79 = and %t24, %t78
  %matches = and %t72, %t79
  ret
