; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-enclosing-fill=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; A write goes if an earlier, wider one left the same bytes there.
target datalayout = "e"

; REMARK: the value is there on every path, as

; CHECK-LABEL: @low_half_first(
; CHECK: store i32 287454020, ptr %p
; CHECK-NOT: store i16 13124, ptr %q
; CHECK: {{^[}]}}
; OFF-LABEL: @low_half_first(
; OFF: store i32 287454020, ptr %p
; OFF: store i16 13124, ptr %q
; OFF: {{^[}]}}
define void @low_half_first(ptr %p, ptr %r, i8 %byte) {
  store i32 287454020, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store i16 13124, ptr %q ; goes
  ret void
}

; CHECK-LABEL: @high_half_first(
; CHECK: store i32 287454020, ptr %p
; CHECK: store i16 4386, ptr %q
; CHECK: {{^[}]}}
define void @high_half_first(ptr %p, ptr %r, i8 %byte) {
  store i32 287454020, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store i16 4386, ptr %q
  ret void
}

; CHECK-LABEL: @vector(
; CHECK: store <2
; CHECK-NOT: store i16 2, ptr %q
; CHECK: {{^[}]}}
define void @vector(ptr %p, ptr %r, i8 %byte) {
  store <2 x i16> <i16 1, i16 2>, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 2
  store i16 2, ptr %q ; goes
  ret void
}

; CHECK-LABEL: @float(
; CHECK: store i32 1065353216, ptr %p
; CHECK-NOT: store float 1.000000e+00, ptr %q
; CHECK: {{^[}]}}
define void @float(ptr %p, ptr %r, i8 %byte) {
  store i32 1065353216, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store float 1.000000e+00, ptr %q ; goes
  ret void
}

; CHECK-LABEL: @sticks_out(
; CHECK: store i64 0, ptr %p
; CHECK: store i32 0, ptr %q
; CHECK: {{^[}]}}
define void @sticks_out(ptr %p, ptr %r, i8 %byte) {
  store i64 0, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 6
  store i32 0, ptr %q
  ret void
}

; CHECK-LABEL: @starts_before(
; CHECK: store i64 0, ptr %p
; CHECK: store i32 0, ptr %q
; CHECK: {{^[}]}}
define void @starts_before(ptr %p, ptr %r, i8 %byte) {
  store i64 0, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 -2
  store i32 0, ptr %q
  ret void
}

; CHECK-LABEL: @memset_in_memset(
; CHECK: @llvm.memset
; CHECK-NOT: @llvm.memset
; CHECK: {{^[}]}}
define void @memset_in_memset(ptr %p, ptr %r, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 8, i1 false) ; goes
  ret void
}

; CHECK-LABEL: @same_variable_byte(
; CHECK: @llvm.memset
; CHECK-NOT: @llvm.memset
; CHECK: {{^[}]}}
define void @same_variable_byte(ptr %p, ptr %r, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 16, i1 false)
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr %q, i8 %byte, i64 8, i1 false) ; goes
  ret void
}

; CHECK-LABEL: @past_other_zeros(
; CHECK: @llvm.memset
; CHECK: store i16 0, ptr %r
; CHECK-NOT: store i32 0, ptr %q
; CHECK: {{^[}]}}
define void @past_other_zeros(ptr %p, ptr %r, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  call void @look(ptr %p)
  store i16 0, ptr %r
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q ; goes
  ret void
}

; CHECK-LABEL: @past_other_bytes(
; CHECK: @llvm.memset
; CHECK: store i16 1, ptr %r
; CHECK: store i32 0, ptr %q
; CHECK: {{^[}]}}
define void @past_other_bytes(ptr %p, ptr %r, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  call void @look(ptr %p)
  store i16 1, ptr %r
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q
  ret void
}

; CHECK-LABEL: @padding(
; CHECK: store {
; CHECK: store i8 0, ptr %q
; CHECK: {{^[}]}}
define void @padding(ptr %p, ptr %r, i8 %byte) {
  store { i8, i32 } zeroinitializer, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}

; CHECK-LABEL: @spare_bits(
; CHECK: store i20 0, ptr %p
; CHECK: store i8 0, ptr %q
; CHECK: {{^[}]}}
define void @spare_bits(ptr %p, ptr %r, i8 %byte) {
  store i20 0, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %q
  ret void
}

; CHECK-LABEL: @undefined_element(
; CHECK: store <2
; CHECK: store i8 0, ptr %q
; CHECK: {{^[}]}}
define void @undefined_element(ptr %p, ptr %r, i8 %byte) {
  store <2 x i8> <i8 0, i8 undef>, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}

; CHECK-LABEL: @null_elsewhere(
; CHECK: store ptr addrspace(5) null
; CHECK: store i8 0, ptr %q
; CHECK: {{^[}]}}
define void @null_elsewhere(ptr %p, ptr %r, i8 %byte) {
  store ptr addrspace(5) null, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store i8 0, ptr %q
  ret void
}

; CHECK-LABEL: @calloc_on_one_edge(
; CHECK: @llvm.memset
; CHECK-NOT: store i32 0, ptr %p
; CHECK: {{^[}]}}
define ptr @calloc_on_one_edge(i1 %b) {
  %p = call ptr @calloc(i64 1, i64 16)
  br i1 %b, label %used, label %join
used:
  call void @use(ptr %p)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  call void @look(ptr %p)
  br label %join
join:
  store i32 0, ptr %p ; goes
  ret ptr %p
}

; The first iteration writes the byte that the last store clears.
; CHECK-LABEL: @earlier_iteration(
; CHECK: @llvm.memset
; CHECK: store i8 1, ptr %below
; CHECK: store i8 0, ptr %at
; CHECK: {{^[}]}}
define void @earlier_iteration() {
entry:
  %p = alloca [8 x i8]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  call void @look(ptr %p)
  br label %loop
loop:
  %i = phi i64 [ 5, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, -1
  %below = getelementptr inbounds i8, ptr %p, i64 %next
  store i8 1, ptr %below
  %c = icmp eq i64 %i, 4
  br i1 %c, label %exit, label %loop
exit:
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 0, ptr %at
  call void @look(ptr %p)
  ret void
}

; The store that stays takes over from the one that goes, so it cannot keep a narrower tag.
; CHECK-LABEL: @type_tag(
; CHECK: store i64 0, ptr %p, align 4{{$}}
; CHECK-NOT: store i32 0, ptr %p
; CHECK: {{^[}]}}
define void @type_tag(ptr %p) {
  store i64 0, ptr %p, !tbaa !0
  call void @look(ptr %p)
  store i32 0, ptr %p ; goes
  ret void
}

declare void @look(ptr) memory(read)
declare void @use(ptr)
declare noalias ptr @calloc(i64, i64)

!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2, i64 0}
!2 = !{!"root"}
