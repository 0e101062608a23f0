; RUN: optpy -strip-dead-prototypes %s | FileCheck %s
; A declaration stays if `null` in its place would make metadata invalid or change its meaning.

; CHECK: @anchor = external global
; CHECK: @implicit = external global
; CHECK: @type = external addrspace(1) global
; CHECK: @target = external global
@anchor = external global i8
@implicit = external global i8
@type = external addrspace(1) global i8
@target = external global i8
@note = global i8 0, section "notes", !associated !0, !implicit.ref !1
@record = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"

; CHECK: declare void @protocol()
declare void @protocol()

; CHECK-NOT: null
!llvm.used.conditional = !{!2, !3}
!0 = !{ptr @anchor}
!1 = !{ptr @implicit}
!2 = !{ptr @record, i32 1, !{ptr @protocol, ptr addrspacecast (ptr addrspace(1) @type to ptr)}}
!3 = !{ptr @target, i32 0, !{ptr @record}}
