#!/bin/sh
# What a library calls dso_local must link, and stay its own, though the program defines the same names.
# A weak definition is the linker's to choose, and nothing is read from a constant that can be preempted.
set -e
cd "$(mktemp -d)"
cat > lib.ll <<'X'
$grouped = comdat any
@pair = dso_local global [2 x i32] [i32 1, i32 2]
@second = dso_local alias i32, getelementptr (i32, ptr @pair, i64 1)
@grouped = linkonce_odr dso_local global i32 4, comdat
@weak = weak dso_local global i32 0
@preempted = constant i32 0
@inner = internal alias i32 (), ptr @exported

define dso_local i32 @own() noinline {
  %v = load volatile i32, ptr @pair
  ret i32 %v
}
define i32 @exported() noinline {
  ret i32 32
}
define i32 @sum() {
  %a = call i32 @own()
  %b = load i32, ptr @second
  %c = load i32, ptr @grouped
  %d = load i32, ptr @weak
  %e = load i32, ptr @preempted
  %f = call i32 @inner()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  ret i32 %sum
}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"SemanticInterposition", i32 1}
X
echo 'int weak = 8;' > strong.c
cat > main.c <<'X'
int pair[2], second, sum(void);
const int preempted = 16;
int own(void) { return 0; }
int exported(void) { return 0; }
int main(void) { return sum() != 63; }
X
"$PABLO_OPT" lib.ll -o lib.o
"$PABLO_OPT" lib.ll -o lib.s
for code in lib.o lib.s; do
  cc -shared -fPIC $code strong.c -o libown.so
  cc main.c -o main -L. -lown -Wl,-rpath,"$PWD"
  ./main
done
