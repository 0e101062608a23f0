; The counter is also asked about what a function that it has kept may call.
; RUN: optpy -aggressive -globaldce %s | FileCheck %s
; RUN: optpy -aggressive -globaldce -debug-counter=globaldce-dead-vtable=9 %s \
; RUN:   | FileCheck %s --check-prefix=REFUSED

@never_built = internal constant [2 x ptr] [ptr @first, ptr @second], !type !1, !vcall_visibility !2

; CHECK-NOT: define internal
; REFUSED: define internal void @first(
define internal void @first(ptr %vtable) {
  %slot = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"Shape")
  ret void
}

; REFUSED: define internal void @second(
define internal void @second(ptr %vtable) {
  ret void
}

; CHECK: define void @main(
define void @main(ptr %vtable) {
  %slot = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"Shape")
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Virtual Function Elim", i32 1}
!1 = !{i64 0, !"Shape"}
!2 = !{i64 2}
