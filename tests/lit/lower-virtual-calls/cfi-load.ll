; RUN: not optpy -lower-virtual-calls %s 2>&1 | FileCheck %s
; A checked load whose test decides a branch protects the call, also by way of a select.

; CHECK: @f checks control-flow integrity: the result of llvm.type.checked.load reaches `br i1 %ok
define void @f(ptr %vtable, i1 %which) {
  %pair = call {ptr, i1} @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"A")
  %merged = select i1 %which, {ptr, i1} %pair, {ptr, i1} zeroinitializer
  %ok = extractvalue {ptr, i1} %merged, 1
  br i1 %ok, label %pass, label %fail
pass:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
