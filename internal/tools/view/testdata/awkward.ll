; </script><img src=x> <!--
define i32 @"<b>f</b> \22\5CN"(i32 %x, ptr %"</script><img>") {
"a{b|c}":
  %never = add i32 %x, 7
  br label %"loop -> \FF\01&amp;"
"loop -> \FF\01&amp;":
  %i = phi i32 [ %x, %"a{b|c}" ], [ %"\5CG<b>", %"loop -> \FF\01&amp;" ]
  %zero = phi i32 [ 0, %"a{b|c}" ], [ %zero, %"loop -> \FF\01&amp;" ]
  %loaded = load i32, ptr %"</script><img>"
  %same = add i32 %loaded, %zero
  %"\5CG<b>" = mul i32 %i, %same
  call void @"]]>"()
  %more = icmp ult i32 %"\5CG<b>", 1000
  br i1 %more, label %"loop -> \FF\01&amp;", label %done
done:
  ret i32 %i
}

declare void @"]]>"()
