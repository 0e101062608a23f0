; RUN: optpy -dse %s | FileCheck %s
; A write is removed only if later ones overwrite it on every path.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)


; CHECK-LABEL: @same_block(
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @same_block(ptr %p, i32 %x) {
  %twice = add i32 %x, %x
  store i32 %twice, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @read_through_other_pointer(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: %v = load i32, ptr %q
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @read_through_other_pointer(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @both_arms(
; CHECK-NEXT: br i1 %c, label %a, label %b
; CHECK: a:
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: ret void
; CHECK: b:
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @both_arms(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  ret void
b:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @one_arm(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: br i1 %c, label %a, label %b
; CHECK: a:
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: br label %b
; CHECK: b:
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @one_arm(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  ret void
}

; CHECK-LABEL: @other_arm_never_ends(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: br i1 %c, label %a, label %spin
; CHECK: a:
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: ret void
; CHECK: spin:
; CHECK-NEXT: br label %spin
; CHECK-NEXT: }
define void @other_arm_never_ends(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %a, label %spin
a:
  store i32 1, ptr %p
  ret void
spin:
  br label %spin
}

; CHECK-LABEL: @in_parts(
; CHECK-NEXT: %high = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT: store i32 %w, ptr %high
; CHECK-NEXT: store i32 %w, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @in_parts(ptr %p, i64 %v, i32 %w) {
  store i64 %v, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  store i32 %w, ptr %high
  store i32 %w, ptr %p
  ret void
}

; CHECK-LABEL: @parts_with_a_gap(
; CHECK-NEXT: store i64 %v, ptr %p
; CHECK-NEXT: %high = getelementptr i8, ptr %p, i64 6
; CHECK-NEXT: store i16 %w, ptr %high
; CHECK-NEXT: store i16 %w, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @parts_with_a_gap(ptr %p, i64 %v, i16 %w) {
  store i64 %v, ptr %p
  %high = getelementptr i8, ptr %p, i64 6
  store i16 %w, ptr %high
  store i16 %w, ptr %p
  ret void
}

; CHECK-LABEL: @same_unknown_length(
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @same_unknown_length(ptr %p, i64 %n, i64 %m) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %m, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 3, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @masked(
; CHECK-NEXT: call void @llvm.masked.store.v4i32.p0
; CHECK-NEXT: call void @llvm.masked.store.v4i32.p0
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @masked(ptr %p, <4 x i32> %a, <4 x i32> %b, <4 x i1> %m, <4 x i1> %n) {
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %a, ptr %p, <4 x i1> %n)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %a, ptr %p, <4 x i1> %m)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %b, ptr %p, <4 x i1> %m)
  ret void
}

; CHECK-LABEL: @predicated(
; CHECK-NEXT: call void @llvm.vp.store.v4i32.p0
; CHECK-NEXT: call void @llvm.vp.store.v4i32.p0
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @predicated(ptr %p, <4 x i32> %a, <4 x i32> %b, <4 x i1> %m, i32 %k, i32 %l) {
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %a, ptr %p, <4 x i1> %m, i32 %k)
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %a, ptr %p, <4 x i1> %m, i32 %l)
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %b, ptr %p, <4 x i1> %m, i32 %l)
  ret void
}

; A stride of 3 leaves a hole after each column of 2.

; CHECK-LABEL: @matrix(
; CHECK-NEXT: store i128 1, ptr %q
; CHECK-NEXT: call void @llvm.matrix.column.major.store.v4i32.i64
; CHECK-NEXT: call void @llvm.matrix.column.major.store.v4i32.i64
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @matrix(ptr noalias %p, ptr noalias %q, <4 x i32> %a) {
  store i128 1, ptr %p
  store i128 1, ptr %q
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %a, ptr %p, i64 2, i1 false, i32 2, i32 2)
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %a, ptr %q, i64 3, i1 false, i32 2, i32 2)
  ret void
}

; CHECK-LABEL: @scalable(
; CHECK-NEXT: store 
; CHECK-NEXT: store i128 0, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @scalable(ptr %p, <vscale x 4 x i32> %a) {
  store <vscale x 4 x i32> %a, ptr %p
  store i128 0, ptr %p
  ret void
}
