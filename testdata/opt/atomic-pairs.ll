; With cmpxchg16b allowed, an atomic of 16 bytes needs no library.

@pair = global i128 5, align 16
@copy = global i128 0, align 16

define i32 @main() "target-features"="+cx16" {
  %first = atomicrmw add ptr @pair, i128 18446744073709551615 seq_cst
  ; This one expects the right low word only.
  %lost = cmpxchg ptr @pair, i128 4, i128 0 seq_cst seq_cst
  %won = cmpxchg ptr @pair, i128 18446744073709551620, i128 -9 seq_cst seq_cst
  %lanes = load atomic <4 x i32>, ptr @pair acquire, align 16
  store atomic <4 x i32> %lanes, ptr @copy release, align 16
  %last = load atomic i128, ptr @copy seq_cst, align 16
  %found = extractvalue {i128, i1} %lost, 0
  %swapped = extractvalue {i128, i1} %won, 1
  %partial = add i128 %first, %found
  %sum = add i128 %partial, %last
  %right = icmp eq i128 %sum, 18446744073709551616
  %ok = and i1 %right, %swapped
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
