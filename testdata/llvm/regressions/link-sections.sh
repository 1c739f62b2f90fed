#!/bin/sh
# Sections must have the type and flags that their names and contents ask for, from an object and from assembly.
# Only what is retained survives --gc-sections, and an initializer with a key runs once for all objects.
set -e
cd "$(mktemp -d)"
cat > unit.ll <<'X'
$once = comdat any
@once = linkonce_odr global i32 0, comdat
@ungrouped = weak_odr global i32 0
@elsewhere = external global i32
@runs = external global i32
@kept = internal constant [9 x i8] c"kept-4711"
@kept_named = internal constant [10 x i8] c"named-4711", section ".info"
@lost = hidden constant [9 x i8] c"lost-0815"
@lost_named = hidden constant [10 x i8] c"named-0815", section ".info"
@zeros = global [64 x i8] zeroinitializer, section ".bss.mine"
@pragma = global [64 x i8] zeroinitializer "bss-section"="myzeros"
@thread = thread_local global i32 0, section ".tbss.mine"
@note = constant [3 x i32] zeroinitializer, section ".note.mine", align 4
@constant = constant i32 1, section "mixed"
@variable = global i32 1, section "mixed"
@large = global [64 x i8] zeroinitializer, code_model "large"
@large_constant = constant i32 1, code_model "large"
@llvm.used = appending global [2 x ptr] [ptr @kept, ptr @kept_named], section "llvm.metadata"
@llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @count, ptr @once},
  {i32, ptr, ptr} {i32 200, ptr @count, ptr @ungrouped},
  {i32, ptr, ptr} {i32 65535, ptr @count, ptr @elsewhere}]

define internal void @count() {
  %old = load i32, ptr @runs
  %new = add i32 %old, 1
  store i32 %new, ptr @runs
  ret void
}
X
echo 'int runs, elsewhere; int main(void) { return runs != 2; }' > main.c
"$PABLO_OPT" unit.ll -o direct.o
"$PABLO_OPT" unit.ll -o unit.s
"$PABLO_OPT" unit.ll -o unit.min
"$PABLO_OPT" unit.min -o imported.o
cc -c -Wa,--fatal-warnings unit.s -o assembled.o
for object in direct.o assembled.o imported.o; do
  readelf -h $object | grep -q 'OS/ABI:.*GNU'
  readelf -SW $object > sections.txt
  while read -r name type flags; do
    grep -q "] $name  *$type .* $flags " sections.txt || { echo "$object lacks $name $type $flags"; exit 1; }
  done <<'X'
.info PROGBITS AR
.info PROGBITS A
.bss.mine NOBITS WA
myzeros NOBITS WA
.tbss.mine NOBITS WAT
.note.mine NOTE A
mixed PROGBITS WA
.lbss NOBITS WAl
.lrodata PROGBITS Al
.init_array.00200 INIT_ARRAY WAG
X
  cc main.c $object $object -Wl,--gc-sections,--allow-multiple-definition -o main
  ./main
  grep -q kept-4711 main
  grep -q named-4711 main
  if grep -q -- -0815 main; then exit 1; fi
done
