; A forced unwinding runs the clean-ups of C's personality, in frames of their own and inlined.

@count = internal global i32 0
@digit = internal global i32 0
@exception = internal global [32 x i8] zeroinitializer, align 16

declare i32 @__gcc_personality_v0(...)
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)
declare void @exit(i32) nounwind

define internal i32 @stop(i32 %version, i32 %actions, i64 %class, ptr %exception, ptr %context, ptr %argument) {
  %end = and i32 %actions, 16
  %atEnd = icmp ne i32 %end, 0
  br i1 %atEnd, label %done, label %more
done:
  %n = load i32, ptr @count
  %wrong = icmp ne i32 %n, 123
  %status = zext i1 %wrong to i32
  call void @exit(i32 %status)
  unreachable
more:
  ret i32 0
}

define internal void @note(i32 %digit) {
  %n = load i32, ptr @count
  %shifted = mul i32 %n, 10
  %sum = add i32 %shifted, %digit
  store i32 %sum, ptr @count
  ret void
}

define internal i32 @first() personality ptr @__gcc_personality_v0 {
  %r = invoke i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @stop, ptr null) to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i32 1, ptr @digit
  br label %onward
onward: ; it has no control node of its own, and must still see the pad's store
  %digit = load i32, ptr @digit
  call void @note(i32 %digit)
  resume { ptr, i32 } %e
}

define internal i32 @second(i32 %digit) noinline personality ptr @__gcc_personality_v0 {
entry:
  br label %again
again:
  %round = phi i32 [ 0, %entry ], [ %r, %again ]
  %r = invoke i32 @first() to label %again unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %noted = add i32 %digit, %round
  call void @note(i32 %noted)
  resume { ptr, i32 } %e
}

define i32 @main() personality ptr @__gcc_personality_v0 {
entry:
  invoke void @note(i32 0) to label %next unwind label %pad
next:
  %r = invoke i32 @second(i32 2) to label %ok unwind label %pad
ok:
  ret i32 1
pad:
  %digit = phi i32 [ 9, %entry ], [ 3, %next ]
  %e = landingpad { ptr, i32 } cleanup
  call void @note(i32 %digit)
  resume { ptr, i32 } %e
}

; MinIR must keep all kinds of clause.
declare i32 @llvm.eh.typeid.for.p0(ptr)
@type = internal constant i64 0

define i32 @clauses(ptr %f) personality ptr @__gcc_personality_v0 {
  %r = invoke i32 %f() to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @type filter [2 x ptr] [ptr @type, ptr @count] filter [0 x ptr] zeroinitializer catch ptr null
  %selector = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %difference = sub i32 %selector, %id
  ret i32 %difference
}
