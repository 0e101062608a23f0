; RUN: optpy -link %s %S/Inputs/conditional.ll | FileCheck %s --check-prefix=LINKED
; RUN: optpy -link %S/Inputs/conditional.ll %s | FileCheck %s --check-prefix=LINKED
; RUN: optpy -link %s %S/Inputs/conditional.ll -globaldce | FileCheck %s
; RUN: optpy -link %S/Inputs/conditional.ll %s -globaldce | FileCheck %s

; Only metadata names these.
; LINKED-DAG: @elsewhere = external global
; LINKED-DAG: @dead = internal global
; LINKED-DAG: !{ptr @elsewhere}
; LINKED-DAG: !{ptr @dead}
@elsewhere = external global i8
@dead = internal global i8 0

; CHECK-DAG: @needs_declared = internal
; CHECK-DAG: @held_by_other = linkonce_odr
; CHECK-DAG: @either_entry = linkonce_odr
@needs_declared = internal global i8 0
@held_by_other = linkonce_odr global i8 0
@either_entry = linkonce_odr global i8 0
@llvm.used = appending global [3 x ptr] [ptr @needs_declared, ptr @held_by_other, ptr @either_entry]

!llvm.used.conditional = !{!0, !1, !2}
!0 = !{ptr @needs_declared, i32 0, !{ptr @elsewhere}}
!1 = !{ptr @held_by_other, i32 0, !{ptr @dead}}
!2 = !{ptr @either_entry, i32 0, !{ptr @dead}}
