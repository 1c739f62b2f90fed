; A musttail call stays a jump when its values pass lane by lane, promoted, on the x87 stack or in
; memory. Ten million frames would overflow the stack.

define <3 x double> @lanes(i32 %n, <3 x double> %x, ptr %self) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = sub i32 %n, 1
  %r = musttail call <3 x double> %self(i32 %less, <3 x double> %x, ptr %self)
  ret <3 x double> %r
out:
  ret <3 x double> %x
}

define <4 x i1> @mask(i32 %n, <4 x i1> %x, ptr %self) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = sub i32 %n, 1
  %r = musttail call <4 x i1> %self(i32 %less, <4 x i1> %x, ptr %self)
  ret <4 x i1> %r
out:
  ret <4 x i1> %x
}

define <5 x i3> @memory(i32 %n, <5 x i3> %x, ptr %self) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = sub i32 %n, 1
  %r = musttail call <5 x i3> %self(i32 %less, <5 x i3> %x, ptr %self)
  ret <5 x i3> %r
out:
  ret <5 x i3> %x
}

define i32 @main() {
  %lanes = call <3 x double> @lanes(i32 10000000, <3 x double> <double 1.0, double 2.0, double 3.0>, ptr @lanes)
  %lanes.got = extractelement <3 x double> %lanes, i32 2
  %lanes.ok = fcmp oeq double %lanes.got, 3.0
  %mask = call <4 x i1> @mask(i32 10000000, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, ptr @mask)
  %mask.got = bitcast <4 x i1> %mask to i4
  %mask.ok = icmp eq i4 %mask.got, 10
  %memory = call <5 x i3> @memory(i32 10000000, <5 x i3> <i3 1, i3 2, i3 3, i3 4, i3 5>, ptr @memory)
  %memory.got = extractelement <5 x i3> %memory, i32 4
  %memory.ok = icmp eq i3 %memory.got, 5
  %both = and i1 %lanes.ok, %mask.ok
  %all = and i1 %both, %memory.ok
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
