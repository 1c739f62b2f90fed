# Follows the calls, and reports on them through the debug port.

# check prints "=" if the rcx bytes at rsi and rdi are equal, else "!".
check:	movb $'=', %al
	jrcxz 1f
	repe cmpsb
	je 1f
	movb $'!', %al
1:	outb %al, $0xe9
	ret

stop:	leaq word(%rip), %rsi
	movl $0x8900, %edx
	movl $8, %ecx
	rep outsb
	hlt
word:	.ascii "Shutdown"
