; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-write-back=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; A loaded value need not be written back past a store of it that cannot overlap it in part.

; REMARK: the value is there on every path, as

; CHECK-LABEL: @aligned(
; CHECK: store i32 %v, ptr %q
; CHECK-NOT: store i32 %v, ptr %p
; CHECK: {{^[}]}}
; OFF-LABEL: @aligned(
; OFF: store i32 %v, ptr %q
; OFF: store i32 %v, ptr %p
; OFF: {{^[}]}}
define void @aligned(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr %q, align 4
  store i32 %v, ptr %p, align 4 ; goes
  ret void
}

; CHECK-LABEL: @bytes(
; CHECK: store i8 %v, ptr %q
; CHECK-NOT: store i8 %v, ptr %p
; CHECK: {{^[}]}}
define void @bytes(ptr %p, ptr %q, i8 %x) {
  %v = load i8, ptr %p, align 1
  store i8 %v, ptr %q, align 1
  store i8 %v, ptr %p, align 1 ; goes
  ret void
}

; CHECK-LABEL: @pointer(
; CHECK: store ptr %v, ptr %q
; CHECK-NOT: store ptr %v, ptr %p
; CHECK: {{^[}]}}
define void @pointer(ptr %p, ptr %q, ptr %x) {
  %v = load ptr, ptr %p, align 8
  store ptr %v, ptr %q, align 8
  store ptr %v, ptr %p, align 8 ; goes
  ret void
}

; CHECK-LABEL: @own_address_unaligned(
; CHECK: store i32 %v, ptr %q
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @own_address_unaligned(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p, align 2
  store i32 %v, ptr %q, align 4
  store i32 %v, ptr %p, align 2
  ret void
}

; CHECK-LABEL: @other_address_unaligned(
; CHECK: store i32 %v, ptr %q
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @other_address_unaligned(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr %q, align 2
  store i32 %v, ptr %p, align 4
  ret void
}

; CHECK-LABEL: @other_value(
; CHECK: store i32 %x, ptr %q
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @other_value(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p, align 4
  store i32 %x, ptr %q, align 4
  store i32 %v, ptr %p, align 4
  ret void
}

; CHECK-LABEL: @other_address_space(
; CHECK: store i32 %v,
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @other_address_space(ptr %p, ptr addrspace(1) %q, i32 %x) {
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr addrspace(1) %q, align 4
  store i32 %v, ptr %p, align 4
  ret void
}

; CHECK-LABEL: @scalable(
; CHECK: store <vscale
; CHECK: store <vscale
; CHECK: {{^[}]}}
define void @scalable(ptr %p, ptr %q, <vscale x 1 x i8> %x) {
  %v = load <vscale x 1 x i8>, ptr %p, align 16
  store <vscale x 1 x i8> %v, ptr %q, align 16
  store <vscale x 1 x i8> %v, ptr %p, align 16
  ret void
}

; The last store may give the memory a new type.
; CHECK-LABEL: @new_type(
; CHECK: store i32 %v, ptr %q
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @new_type(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr %q, align 4
  store i32 %v, ptr %p, align 4, !tbaa !0
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2, i64 0}
!2 = !{!"root"}
