; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-constant-addresses=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; Ranges at constant addresses of one address space alias only if they overlap.
target datalayout = "p:32:32-ni:2"

; REMARK: constant addresses do not overlap

; CHECK-LABEL: @adjacent(
; CHECK-NOT: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
; OFF-LABEL: @adjacent(
; OFF: store i32 1,
; OFF: store i32 2,
; OFF: {{^[}]}}
define void @adjacent() {
  store i32 1, ptr inttoptr (i32 4096 to ptr) ; goes
  %v = load i32, ptr inttoptr (i32 4100 to ptr)
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @overlap_above(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @overlap_above() {
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr inttoptr (i32 4099 to ptr)
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @overlap_below(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @overlap_below() {
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr inttoptr (i32 4093 to ptr)
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @offset(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @offset() {
  %q = getelementptr i8, ptr inttoptr (i32 4000 to ptr), i32 96
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr %q
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @truncated(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @truncated() {
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr inttoptr (i64 4294971392 to ptr)
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @wraps(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @wraps() {
  store i32 1, ptr inttoptr (i32 1 to ptr)
  %v = load i32, ptr inttoptr (i32 -2 to ptr)
  store i32 2, ptr inttoptr (i32 1 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @from_null(
; CHECK-NOT: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @from_null() {
  %q = getelementptr i8, ptr addrspace(1) null, i64 8
  store i32 1, ptr addrspace(1) inttoptr (i64 4 to ptr addrspace(1)) ; goes
  %v = load i32, ptr addrspace(1) %q
  store i32 2, ptr addrspace(1) inttoptr (i64 4 to ptr addrspace(1))
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @two_spaces(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @two_spaces() {
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr addrspace(1) inttoptr (i64 8192 to ptr addrspace(1))
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @cast_between_spaces(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @cast_between_spaces() {
  %q = addrspacecast ptr addrspace(3) inttoptr (i32 8192 to ptr addrspace(3)) to ptr
  store i32 1, ptr inttoptr (i32 4096 to ptr)
  %v = load i32, ptr %q
  store i32 2, ptr inttoptr (i32 4096 to ptr)
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @not_integral(
; CHECK: store i32 1,
; CHECK: store i32 2,
; CHECK: {{^[}]}}
define void @not_integral() {
  store i32 1, ptr addrspace(2) inttoptr (i64 4096 to ptr addrspace(2))
  %v = load i32, ptr addrspace(2) inttoptr (i64 8192 to ptr addrspace(2))
  store i32 2, ptr addrspace(2) inttoptr (i64 4096 to ptr addrspace(2))
  call void @keep(i32 %v)
  ret void
}

declare void @keep(i32)
