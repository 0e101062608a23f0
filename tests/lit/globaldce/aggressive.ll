; A virtual call keeps a function only through a vtable that is itself live.
; RUN: optpy -passes='globaldce<aggressive>' %s -o %t
; RUN: FileCheck %s < %t
; RUN: optpy -aggressive -globaldce -fail-if-changed -disable-output %t
; RUN: optpy -globaldce %s | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -aggressive -globaldce -debug-counter=globaldce-dead-vtable=9 %s \
; RUN:   | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -aggressive -globaldce -pass-remarks=globaldce -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK

; REMARK: removed @never_built.area: a virtual call could reach it only through the dead @never_built
; PLAIN: define internal void @never_built.area(

; CHECK-NOT: @never_built
; CHECK: @built = internal constant [2 x ptr] [ptr @built.area, ptr null]
; CHECK: @built_late = internal constant [2 x ptr] [ptr @shared.area, ptr null]
; CHECK: @indexed = internal constant [2 x ptr] [ptr @indexed.first, ptr @indexed.second]
; CHECK-NOT: @never_built
@never_built = internal constant [2 x ptr] [ptr @never_built.area, ptr @unused], !type !1, !vcall_visibility !2
@also_never_built = internal constant [2 x ptr] [ptr @shared.area, ptr @unused], !type !1, !vcall_visibility !2
@built = internal constant [2 x ptr] [ptr @built.area, ptr @unused], !type !1, !vcall_visibility !2
@built_late = internal constant [2 x ptr] [ptr @shared.area, ptr @unused], !type !1, !vcall_visibility !2
@indexed = internal constant [2 x ptr] [ptr @indexed.first, ptr @indexed.second], !type !3, !vcall_visibility !2

; It would construct its own class, but nothing can call it first.
define internal void @never_built.area(ptr %this) {
  store ptr @never_built, ptr %this
  ret void
}

; This vtable becomes live only after the call has been seen.
; CHECK: define internal void @built.area(
define internal void @built.area(ptr %this) {
  store ptr @built_late, ptr %this
  ret void
}

; CHECK: define internal void @shared.area(
; CHECK-NOT: @unused
define internal void @shared.area(ptr %this) {
  ret void
}

define internal void @unused(ptr %this) {
  ret void
}

; CHECK: define internal void @indexed.first(
define internal void @indexed.first(ptr %this) {
  ret void
}

; CHECK: define internal void @indexed.second(
; CHECK-NOT: @dead_caller
define internal void @indexed.second(ptr %this) {
  ret void
}

; A call of an unknown slot keeps every function, but only if the caller is live.
define internal void @dead_caller(ptr %vtable, i32 %offset) {
  %slot = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 %offset, metadata !"Shape")
  ret void
}

; CHECK: define void @main(
define void @main(ptr %object, ptr %other, ptr %vtable, i32 %offset) {
  store ptr @built, ptr %object
  store ptr @indexed, ptr %other
  %area = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"Shape")
  %any = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 %offset, metadata !"Indexed")
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Virtual Function Elim", i32 1}
!1 = !{i64 0, !"Shape"}
!2 = !{i64 2}
!3 = !{i64 0, !"Indexed"}
