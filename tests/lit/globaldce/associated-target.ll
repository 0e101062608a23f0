; RUN: optpy -passes=globaldce %s | FileCheck %s
; !associated must name a global object. @subject may be kept or removed, but the
; output has to verify: no attachment may be left pointing at a null operand.
@subject = internal global i32 5
@side_note = global i8 1, section "notes", !associated !0

; CHECK: @side_note = global i8 1
; CHECK-NOT: !{null}
!0 = !{ptr @subject}
