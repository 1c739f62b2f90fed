; Assembly as rustc writes it, and the escapes that only IR can have.
module asm ".intel_syntax"
module asm ".pushsection .text.naked,\22ax\22, @progbits"
module asm "negate: // no prologue"
module asm "  mov rax, rdi"
module asm "  neg rax"
module asm "  ret"
module asm ".popsection"
module asm ".att_syntax"

@cells = internal global [4 x i64] [i64 1, i64 2, i64 3, i64 4]
declare i64 @negate(i64)

; It faults unless the stack is aligned.
define internal i64 @triple(i64 %x) noinline {
  %slot = alloca <2 x i64>, align 16
  call void asm sideeffect "movaps %xmm0, $0", "=*m"(ptr elementtype(<2 x i64>) %slot)
  %y = mul i64 %x, 3
  ret i64 %y
}

; A leaf, but for the call in the text. Its own object must not lie below the stack pointer.
define internal i64 @calls(i64 %x) noinline {
  %kept = alloca i64
  store volatile i64 100, ptr %kept
  %all = call { i64, i32, i32, i32, i32, i32, i32, i32, i32, float } asm sideeffect alignstack inteldialect "call ${11:c}", "={ax},={cx},={dx},={si},={di},={r8},={r9},={r10},={r11},={xmm0},{di},s,~{xmm1},~{xmm16},~{k0},~{k1},~{st},~{st(1)},~{mm0},~{tmm0},~{dirflag},~{fpsr},~{flags},~{memory}"(i64 %x, ptr @triple)
  %y = extractvalue { i64, i32, i32, i32, i32, i32, i32, i32, i32, float } %all, 0
  %k = load volatile i64, ptr %kept
  %sum = add i64 %y, %k
  ret i64 %sum
}

define internal i64 @operands(i64 %i) noinline {
  %cell = getelementptr i64, ptr @cells, i64 %i
  %a = call i64 asm inteldialect "mov ${0:q}, qword ptr $1 // 3\0Aadd ${0:q}, $2\0Aadd ${0:q}, $3\0Aadd $0, [rip + ${4:c}]", "=&r,*m,i,*m,s,~{flags}"(ptr elementtype(i64) %cell, i64 10, ptr elementtype(i64) getelementptr (i8, ptr @cells, i64 24), ptr @cells)
  %b = call i64 asm inteldialect "$(incq $0$|dec $0$)", "=r,0"(i64 %a)
  %c = call i64 asm "jmp ${:private}over${:uid} ${:comment} skips\0Aud2\0A${:private}over${:uid}: add $$3, %${0:V}", "=r,0"(i64 %b)
  ret i64 %c
}

define internal i32 @isOdd(i32 %x) noinline {
  callbr void asm sideeffect inteldialect "test ${0:k}, 1\0Ajnz ${1:l}", "r,!i"(i32 %x) to label %even [label %odd]
even:
  ret i32 0
odd:
  ret i32 1
}

define i32 @main() {
  %a = call i64 @calls(i64 5)
  %b = call i64 @operands(i64 2)
  %c = call i64 @negate(i64 135)
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %wrong = icmp ne i64 %abc, 0
  %odd = call i32 @isOdd(i32 7)
  %even = call i32 @isOdd(i32 8)
  %one = sub i32 %odd, %even
  %zero = xor i32 %one, 1
  %status = select i1 %wrong, i32 2, i32 %zero
  ret i32 %status
}
