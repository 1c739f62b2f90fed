; A rewrite that holds in one branch can make a node equal to one in another.
; What was known of the first must not then be believed of both.

; Ranges drop both masks.
define i32 @masks(i32 %x) noinline {
  %huge = icmp uge i32 %x, 65536
  br i1 %huge, label %out, label %test
test:
  %big = icmp uge i32 %x, 256
  br i1 %big, label %word, label %byte
word:
  %w = and i32 %x, 65535
  %w3 = mul i32 %w, 3
  %high = lshr i32 %w3, 12
  store volatile i32 %high, ptr @sink
  ret i32 %high
byte:
  %b = and i32 %x, 255
  %b3 = mul i32 %b, 3
  ret i32 %b3
out:
  ret i32 0
}

; Once the slot is split, the exact shift cancels, and both branches add 1 to x.
define i32 @exact(i32 %x, i1 %aligned) noinline {
  %slot = alloca [2 x i32]
  %spare = getelementptr i32, ptr %slot, i64 1
  br i1 %aligned, label %promised, label %any
any:
  store i32 %x, ptr %slot
  store i32 0, ptr %spare
  %same = load i32, ptr %slot
  %zero = xor i32 %same, %x
  %doubled = shl i32 %zero, 1
  %nothing = mul i32 %doubled, %x
  %again = add i32 %x, %nothing
  %next = add i32 %again, 1
  %low = and i32 %next, 3
  ret i32 %low
promised:
  %quarter = lshr exact i32 %x, 2
  store i32 %quarter, ptr %slot
  store i32 0, ptr %spare
  %loaded = load i32, ptr %slot
  %whole = shl i32 %loaded, 2
  %odd = add i32 %whole, 1
  ret i32 %odd
}

@sink = global i32 0

define i32 @main() {
  %got1 = call i32 @masks(i32 60000)
  %ok1 = icmp eq i32 %got1, 43
  %status1 = select i1 %ok1, i32 0, i32 1
  %got2 = call i32 @exact(i32 2, i1 false)
  %ok2 = icmp eq i32 %got2, 3
  %status2 = select i1 %ok2, i32 %status1, i32 2
  ret i32 %status2
}
