; RUN: optpy -internalize -internalize-public-api-list=main -deadargelim %s | FileCheck %s
; The code generator turns llvm.memset, a wide udiv and frem into calls by name, and those reach
; the definitions here. So their results are needed, although no call in the IR shows it.

; CHECK: define internal ptr @memset(ptr %p, i32 %byte, i64 %size)
define ptr @memset(ptr %p, i32 %byte, i64 %size) {
  ret ptr %p
}

; CHECK: define internal i128 @__udivti3(i128 %a, i128 %b)
define i128 @__udivti3(i128 %a, i128 %b) {
  ret i128 %a
}

; CHECK: define internal float @fmodf(float %a, float %b)
define float @fmodf(float %a, float %b) {
  ret float %a
}

; This is not the math function.
; CHECK: define internal void @log()
define i32 @log(ptr %message) {
  ret i32 0
}

define void @main() {
  ret void
}
