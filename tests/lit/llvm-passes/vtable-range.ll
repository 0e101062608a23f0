; RUN: optpy -O2 %s | FileCheck %s

; The first slot lies outside the range, so it is an ordinary reference.
; CHECK: @meta = {{.*}}[ptr @finalize, {{.*}}!vcall_visibility
@meta = internal constant [2 x ptr] [ptr @finalize, ptr @method], !type !0, !vcall_visibility !1

define internal void @finalize() {
  ret void
}

define internal i32 @method() {
  ret i32 0
}

define ptr @metadata() {
  ret ptr @meta
}

!llvm.module.flags = !{!2}
!0 = !{i64 8, !"Shape.area"}
!1 = !{i64 2, i64 8, i64 16}
!2 = !{i32 1, !"Virtual Function Elim", i32 1}
