; A stack slot does not die in a function that never ends, so another thread may go on to read it.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s --check-prefixes=CHECK,AGGRESSIVE

@slot = global ptr null

declare void @fence() nounwind
declare void @use(ptr) nounwind

; CHECK-LABEL: @published(
; CHECK: store i32 77
define void @published() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @private(
; CHECK-NOT: store i32 77
define void @private() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @returns(
; CHECK-NOT: store i32 77
define void @returns() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  ret void
}

; CHECK-LABEL: @overwritten_on_the_other_path(
; CHECK: store i32 77
define i32 @overwritten_on_the_other_path(i1 %c) {
  %a = alloca i32
  store i32 77, ptr %a
  br i1 %c, label %publish, label %out
out:
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
publish:
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @overwritten_before_the_loop(
; CHECK-NOT: store i32 77
define void @overwritten_before_the_loop() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store i32 1, ptr %a
  br label %loop
loop:
  call void @use(ptr %a)
  br label %loop
}

; CHECK-LABEL: @never_released(
; CHECK-NOT: store i32 77
define void @never_released() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 77, ptr %a
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @released_on_a_path_that_returns(
; CHECK-NOT: store i32 77
define void @released_on_a_path_that_returns(i1 %c) {
  %a = alloca i32
  store i32 77, ptr %a
  br i1 %c, label %serve, label %out
out:
  call void @fence()
  ret void
serve:
  store i32 1, ptr %a
  br label %loop
loop:
  call void @use(ptr %a)
  br label %loop
}

; CHECK-LABEL: @stored_on_a_path_that_returns(
; CHECK-NOT: store i32 77
; AGGRESSIVE: @llvm.memset.p0.i64(ptr align 8 %a, i8 0, i64 8,
define i64 @stored_on_a_path_that_returns(i1 %c) {
  %a = alloca [64 x i8], align 8
  call void @use(ptr %a)
  br i1 %c, label %loop, label %out
out:
  call void @llvm.memset.p0.i64(ptr align 8 %a, i8 0, i64 64, i1 false)
  %v = load i64, ptr %a
  store i32 77, ptr %a
  ret i64 %v
loop:
  br label %loop
}

declare void @write_only_fence() nounwind memory(write)

; CHECK-LABEL: @stored_through_a_select(
; CHECK: store i32 77
define void @stored_through_a_select(i1 %c, i1 %d) {
  %a = alloca [2 x i32]
  %by_bytes = getelementptr i8, ptr %a, i64 4
  %by_index = getelementptr i32, ptr %a, i64 1
  %either = select i1 %d, ptr %by_bytes, ptr %by_index
  store i32 77, ptr %either
  br i1 %c, label %publish, label %out
out:
  store i32 1, ptr %by_bytes
  call void @use(ptr %a)
  ret void
publish:
  call void @write_only_fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}
