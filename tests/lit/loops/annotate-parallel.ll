; RUN: optpy -S -passes='annotate-loops<parallel>' %s | FileCheck %s --check-prefixes=CHECK,ALL
; RUN: optpy -S -passes='annotate-loops<function=ne*;header=outer;parallel>' %s | FileCheck %s --check-prefixes=CHECK,OUTER

; Each nest level has one access group, which only the memory accesses in its loops join.
; CHECK:      store i32 0, ptr %p, align 4{{$}}
; CHECK:      load i32, ptr %p, align 4, !llvm.access.group !0
; CHECK:      store i32 %x, ptr %p, align 4, !llvm.access.group !1
; CHECK-NEXT: call void @unknown(), !llvm.access.group !1
; CHECK-NEXT: call void @unknown() #0{{$}}
; ALL-NEXT:   br i1 %c, label %inner, label %latch, !llvm.loop !2
; OUTER-NEXT: br i1 %c, label %inner, label %latch{{$}}
; CHECK:      call void @unknown(), !llvm.access.group !0
define void @nest(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br label %outer
outer:
  %x = load i32, ptr %p
  br label %inner
inner:
  store i32 %x, ptr %p
  call void @unknown()
  call void @unknown() memory(none)
  br i1 %c, label %inner, label %latch
latch:
  call void @unknown()
  br label %outer
}

declare void @unknown()

; ALL:        !2 = distinct !{!2, !3}
; ALL-NEXT:   !3 = !{!"llvm.loop.parallel_accesses", !1}
; CHECK:      = !{!"llvm.loop.parallel_accesses", !0, !1}
