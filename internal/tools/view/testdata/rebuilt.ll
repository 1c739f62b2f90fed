define i32 @loop(ptr %p,
                 i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %at = getelementptr i32, ptr %p, i32 %i
  %item = load volatile i32, ptr %at
  %more = xor i32 %sum, %item
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %sum
nowhere:
  %lost = mul i32 %n, %n
  ret i32 %lost
}

define float @divide(float %x) {
  %quotient = fdiv arcp float %x, 3.0
  %square = fmul arcp float %x, %x
  %sum = fadd float %quotient, %square
  ret float %sum
}

; The select that a pass makes of this is folded at once, by a rule that must not take the credit.
define i32 @pick(i1 %c, i32 %a) {
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %chosen = phi i32 [ 1, %yes ], [ 0, %0 ]
  %total = add i32 %chosen, %a
  ret i32 %total
}

define i32 @name(i32 %x) {
  %a_name_that_is_far_too_long_for_a_box_with_a_needle_in_the_middle_and_then_some_more_words = mul i32 %x, %x
  ret i32 %a_name_that_is_far_too_long_for_a_box_with_a_needle_in_the_middle_and_then_some_more_words
}
