; RUN: optpy -disable-output -passes='dce,print<loops>' %s 2>&1 | FileCheck %s

; Blocks have the numbers that the output has, as in opt.
; CHECK: Loop at depth 1 containing: %2<header><latch>
define void @f(i32 %0) {
  %2 = add i32 %0, 1
  br label %3
3:
  br label %3
}
