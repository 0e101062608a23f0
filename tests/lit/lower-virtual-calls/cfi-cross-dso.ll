; RUN: not optpy -lower-virtual-calls %s 2>&1 | FileCheck %s
; Link-time optimization writes the body of __cfi_check, which other libraries call.

; CHECK: checks control-flow integrity: it has the module flag 'Cross-DSO CFI'
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"Cross-DSO CFI", i32 1}
