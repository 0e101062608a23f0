; RUN: optpy -deadargelim %s | FileCheck %s

@sink = global i32 0
declare void @llvm.va_start.p0(ptr)
declare void @elsewhere(i32, ...)

; CHECK-LABEL: define internal void @ignores_the_rest(i32 %used)
define internal void @ignores_the_rest(i32 %unused, i32 %used, ...) {
  store i32 %used, ptr @sink
  ret void
}

; Without `%unused`, the rest would arrive in other registers.
; CHECK-LABEL: define internal void @reads_the_rest(i32 %unused, ...)
define internal i32 @reads_the_rest(i32 %unused, ...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  ret i32 0
}

; CHECK-LABEL: define internal void @thunk(i32 %x, ...)
define internal void @thunk(i32 %x, ...) {
  musttail call void (i32, ...) @behind_a_thunk(i32 %x, ...)
  ret void
}

; CHECK-LABEL: define internal void @behind_a_thunk(i32 %x, ...)
define internal void @behind_a_thunk(i32 %x, ...) {
  store i32 %x, ptr @sink
  ret void
}

; CHECK-LABEL: define internal void @relay(i32 %extra)
; CHECK-NEXT: call void @ignores_the_rest(i32 2)
; CHECK-NEXT: call void (i32, ...) @reads_the_rest(i32 poison, i32 signext %extra)
define internal void @relay(i32 %lost, i32 %extra) {
  call void (i32, i32, ...) @ignores_the_rest(i32 1, i32 2, i32 signext %lost)
  call i32 (i32, ...) @reads_the_rest(i32 1, i32 signext %extra)
  ret void
}
