; Offsets wrap in the index type, however narrow it is.
; RUN: optpy -dse %s | FileCheck %s

target datalayout = "p1:8:8"

; CHECK-LABEL: @wraps_to_itself(
; CHECK: store i8 1,
define i8 @wraps_to_itself(ptr addrspace(1) %p) {
  %half = getelementptr i8, ptr addrspace(1) %p, i8 -128
  %same = getelementptr i8, ptr addrspace(1) %half, i8 -128
  store i8 1, ptr addrspace(1) %p
  %v = load i8, ptr addrspace(1) %same
  store i8 2, ptr addrspace(1) %p
  ret i8 %v
}

; CHECK-LABEL: @apart(
; CHECK-NOT: store i8 1,
; CHECK: store i8 2,
define i8 @apart(ptr addrspace(1) %p) {
  %other = getelementptr i8, ptr addrspace(1) %p, i8 100
  store i8 1, ptr addrspace(1) %p
  %v = load i8, ptr addrspace(1) %other
  store i8 2, ptr addrspace(1) %p
  ret i8 %v
}
