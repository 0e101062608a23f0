; RUN: optpy -passes=globaldce,lower-virtual-calls,globaldce %s | FileCheck %s
; Once its call is a plain load, globaldce must not take @called for unreachable.

; CHECK: @vtable = internal constant [2 x ptr] [ptr null, ptr @called]
; CHECK: !{i32 4, !"Virtual Function Elim", i32 0}
@vtable = internal constant [2 x ptr] [ptr @uncalled, ptr @called], !type !0, !vcall_visibility !1

define internal void @uncalled() {
  ret void
}

define internal void @called() {
  ret void
}

define void @main() {
  %pair = call {ptr, i1} @llvm.type.checked.load(ptr @vtable, i32 8, metadata !"A")
  %callee = extractvalue {ptr, i1} %pair, 0
  call void %callee()
  ret void
}

!llvm.module.flags = !{!2}
!0 = !{i64 0, !"A"}
!1 = !{i64 2}
!2 = !{i32 1, !"Virtual Function Elim", i32 1}
