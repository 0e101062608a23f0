; RUN: not optpy -lower-virtual-calls %s 2>&1 | FileCheck %s
; One use that is not an assumption makes a type test a real check.

; CHECK: @f checks control-flow integrity: the result of llvm.type.test reaches `ret i1 %both
define i1 @f(ptr %vtable, i1 %other) {
  %test = call i1 @llvm.type.test(ptr %vtable, metadata !"A")
  call void @llvm.assume(i1 %test)
  %both = and i1 %test, %other
  ret i1 %both
}
