; RUN: optpy -passes=globaldce %s | FileCheck %s
; Swift's three-operand !vcall_visibility covers bytes [8, 16) only. @finalize at
; offset 0 is an ordinary reference, read by a plain load, and must survive.
@meta = internal constant [2 x ptr] [ptr @finalize, ptr @never_called], !type !0, !vcall_visibility !1

; CHECK: @meta = {{.*}}[ptr @finalize,
; CHECK: define internal void @finalize(
define internal void @finalize() {
  ret void
}

define internal void @never_called() {
  ret void
}

define ptr @finalizer() {
  %fn = load ptr, ptr @meta
  ret ptr %fn
}

!llvm.module.flags = !{!2}
!0 = !{i64 8, !"Shape.area"}
!1 = !{i64 2, i64 8, i64 16}
!2 = !{i32 1, !"Virtual Function Elim", i32 1}
