; RUN: sed 's/ENTRY$/ptr @g, i32 0/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefixes=CHECK,COUNT
; RUN: sed 's/ENTRY$/ptr @g, i32 2, !{}/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefixes=CHECK,MODE
; RUN: sed 's/ENTRY$/i32 7, i32 0, !{}/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefixes=CHECK,TARGET
; RUN: sed 's/ENTRY$/ptr @g, i32 0, null/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefixes=CHECK,LIST
; RUN: sed 's/ENTRY$/ptr @g, i32 0, !{!"g"}/' %s | not optpy -disable-verify -globaldce 2>&1 | FileCheck %s --check-prefixes=CHECK,ITEM

; CHECK: an entry of !llvm.used.conditional
; COUNT-SAME: three operands
; MODE-SAME: its mode
; MODE: !{ptr @g, i32 2, !1}
; TARGET-SAME: its target
; LIST-SAME: must be a list
; ITEM-SAME: each dependency
; ITEM: !{!"g"}

@g = global i8 0
!llvm.used.conditional = !{!0}
!0 = !{ENTRY
}
