; RUN: optpy -globaldce %s | FileCheck %s
; Nothing here uses either type. But the real definition of an `available_externally` one is in
; another module, whose users we cannot see.

; CHECK-NOT: @local
; CHECK: @foreign_type = available_externally constant
; CHECK-NEXT: @foreign_record = internal constant
; CHECK-NEXT: @llvm.used = appending global [1 x ptr] [ptr @foreign_record]
@local_type = linkonce_odr constant i8 0
@local_record = internal constant i8 1
@foreign_type = available_externally constant i8 2
@foreign_record = internal constant i8 3
@llvm.used = appending global [2 x ptr] [ptr @local_record, ptr @foreign_record]

!llvm.used.conditional = !{!0, !1}
!0 = !{ptr @local_record, i32 1, !{ptr @local_type}}
!1 = !{ptr @foreign_record, i32 1, !{ptr @foreign_type}}
