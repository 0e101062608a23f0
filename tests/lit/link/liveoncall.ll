; RUN: optpy -link %s %S/Inputs/liveoncall.ll | FileCheck %s
; RUN: optpy -link %S/Inputs/liveoncall.ll %s | FileCheck %s

; CHECK-DAG: define void @defined(ptr %unmarked, ptr "liveoncall" %this)
; CHECK-DAG: define void @never_called_here(ptr "liveoncall" %this)
; CHECK-DAG: declare void @both(ptr "liveoncall", ptr "liveoncall")
; CHECK-DAG: define void @overridden(ptr "liveoncall" %this)
; CHECK-DAG: define internal void @behind_alias(ptr "liveoncall" %this)
; CHECK-DAG: call void @variadic(i32 0, ptr "liveoncall" %p)
; CHECK-DAG: define internal void @local{{[.0-9]*}}(ptr %other)
declare void @defined(ptr, ptr liveoncall)
declare void @never_called_here(ptr liveoncall)
declare void @both(ptr liveoncall, ptr)
declare void @alias(ptr liveoncall)
declare void @variadic(i32, ptr liveoncall)
declare void @local(ptr liveoncall)

define weak void @overridden(ptr liveoncall %this) {
  ret void
}

define void @caller(ptr %p) {
  call void @defined(ptr %p, ptr %p)
  call void @both(ptr %p, ptr %p)
  call void @alias(ptr %p)
  call void @variadic(i32 0, ptr %p)
  ret void
}
