; RUN: optpy -strip-dead-prototypes %s | FileCheck %s

; CHECK-NOT: @unused
; CHECK: @read = external global
; CHECK-NOT: @unused
; CHECK: @defined = internal global
@unused_variable = external global i32
@read = external global i32
@unused_but_for_a_dead_prefix = external global i32
@defined = internal global ptr @in_a_table

; CHECK-NOT: @unused
; CHECK: declare void @in_a_table()
; CHECK-NOT: @unused
; CHECK: declare void @called(ptr)
; CHECK: define internal void @never_called()
declare void @unused_function() prefix ptr @unused_but_for_a_dead_prefix
declare void @in_a_table()
declare void @unused_but_for_metadata()
declare void @called(ptr)

define internal void @never_called() {
  call void @called(ptr getelementptr (i8, ptr @read, i64 1))
  ret void
}

; CHECK: !{null}
!named = !{!0}
!0 = !{ptr @unused_but_for_metadata}
