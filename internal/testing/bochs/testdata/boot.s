# The machine's ROM. It turns on long mode and AVX-512, then jumps to the image at 1 MiB.
# There is no interrupt table, so any exception stops the machine.
	.set ROM, 0xf0000
	.set IMAGE, 0x100000
	.set TABLES, 0x1000

	.code16
start:	cli
	lidtw %cs:none - start
	lgdtl %cs:gdtr - start
	movl $0x23, %eax		# NE, MP, PE
	movl %eax, %cr0
	ljmpl $8, $ROM + protected - start

	.code32
protected:
	movw $16, %ax
	movw %ax, %ds
	movw %ax, %es

	# Bochs loads the image in one piece, but maps its memory in the order of first use.
	movl $IMAGE, %edi
1:	movl (%edi), %eax
	addl $4096, %edi
	cmpl $500 << 20, %edi
	jne 1b

	# Map the first GiB to itself.
	xorl %eax, %eax
	movl $TABLES, %edi
	movl %edi, %cr3
	movl $0x3000, %ecx
	rep stosb
	movl $TABLES + 0x1003, TABLES
	movl $TABLES + 0x2003, TABLES + 0x1000
	movl $0x83, %eax
1:	movl %eax, TABLES + 0x2000(,%ecx,8)
	addl $0x200000, %eax
	incl %ecx
	cmpl $512, %ecx
	jne 1b

	movl $0x40620, %eax		# PAE, OSFXSR, OSXMMEXCPT, OSXSAVE
	movl %eax, %cr4
	movl $0xc0000080, %ecx		# EFER
	movl $0x100, %eax		# LME
	xorl %edx, %edx
	wrmsr
	movl $0x80000023, %eax		# and PG
	movl %eax, %cr0
	ljmp $24, $ROM + long - start

	.code64
long:	xorl %ecx, %ecx
	movl $0xe7, %eax		# x87, SSE, AVX and AVX-512 state
	xsetbv
	movl $0x90000, %esp
	movl $IMAGE, %eax
	jmp *%rax

	.balign 8
gdt:	.quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00209b0000000000
gdtr:	.word 31
	.long ROM + gdt - start
none:	.quad 0

	.code16
	.org 0xfff0
	ljmp $ROM >> 4, $0
	.org 0x10000
