; RUN: optpy -deadargelim %s | FileCheck %s
; RUN: optpy -deadargelim -globaldce %s | FileCheck %s
; opt leaves `null` here, and the record would then be dropped though its function lives.

; CHECK: @record = internal global
@record = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"

; CHECK: define internal void @dependency()
define internal void @dependency(i32 %unused) {
  ret void
}

define void @main() {
  call void @dependency(i32 1)
  ret void
}

; CHECK: = !{ptr @dependency}
!llvm.used.conditional = !{!0}
!0 = !{ptr @record, i32 0, !{ptr @dependency}}
