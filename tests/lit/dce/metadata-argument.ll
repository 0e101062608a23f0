; RUN: optpy -dce %s | FileCheck %s
; Being named in metadata keeps no instruction alive.

declare void @llvm.note(metadata)

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @llvm.note(metadata i32 poison)
define void @f(i32 %x) {
  %y = add i32 %x, 1
  call void @llvm.note(metadata i32 %y)
  ret void
}
