; RUN: optpy -disable-output -passes='print<loops>' %s 2>&1 | FileCheck %s

; Outermost loops are listed last first, as opt lists them. `optnone` does not hide them.
; CHECK:      Loop info for function 'nest':
; CHECK-NEXT: {{^}}Loop at depth 1 containing: %"the last"<header><latch><exiting>
; CHECK-NEXT: {{^}}Loop at depth 1 containing: %outer<header>,%inner,%0<latch><exiting>
; CHECK-NEXT: {{^    }}Parallel Loop at depth 2 containing: %inner<header><latch><exiting>
define void @nest(ptr %p, i1 %c) noinline optnone {
entry:
  br label %outer
outer:
  br label %inner
inner:
  store i32 0, ptr %p, !llvm.access.group !2
  br i1 %c, label %inner, label %0, !llvm.loop !0
0:
  br i1 %c, label %outer, label %"the last", !llvm.loop !3
"the last":
  br i1 %c, label %"the last", label %done
done:
  ret void
}

; A cycle with two entries is not a natural loop.
; CHECK-NEXT: Loop info for function 'irreducible':
; CHECK-NOT:  Loop
define void @irreducible(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br label %a
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
!3 = distinct !{!3}
