; RUN: optpy -lower-virtual-calls %s | FileCheck %s
; RUN: optpy -lower-virtual-calls %s | FileCheck %s --check-prefix=GONE
; GONE-NOT: type.test
; Type tests that are only assumed go with their assumptions. Other assumptions stay.

; CHECK-LABEL: @assumed(
; CHECK-NEXT: call void @llvm.assume(i1 %other)
; CHECK-NEXT: ret void
define void @assumed(ptr %vtable, i1 %other) {
  %test = call i1 @llvm.public.type.test(ptr %vtable, metadata !"A")
  call void @llvm.assume(i1 %test)
  %fails = xor i1 %test, true
  call void @llvm.assume(i1 %fails)
  call void @llvm.assume(i1 %other)
  ret void
}

; CHECK-LABEL: @in_a_cycle(
; CHECK: loop:
; CHECK-NEXT: br i1 %again
define void @in_a_cycle(ptr %vtable, i1 %again) {
entry:
  %test = call i1 @llvm.type.test(ptr %vtable, metadata !"A")
  br label %loop
loop:
  %merged = phi i1 [%test, %entry], [%merged, %loop]
  call void @llvm.assume(i1 %merged)
  br i1 %again, label %loop, label %done
done:
  ret void
}
