; RUN: optpy -globaldce %s | FileCheck %s

; Only a function's own `indirectbr` can go to its blocks, so their addresses do not keep it.

; CHECK: @table = global [2 x ptr] [ptr inttoptr (i32 1 to ptr), ptr blockaddress(@called, %target)]
@table = global [2 x ptr] [ptr blockaddress(@uncalled, %target), ptr blockaddress(@called, %target)]

; CHECK-NOT: @uncalled
define internal void @uncalled() {
  br label %target
target:
  ret void
}

; CHECK: define internal void @called()
define internal void @called() {
  br label %target
target:
  ret void
}

; CHECK: define ptr @main()
; CHECK-NEXT: call void @called()
; CHECK-NEXT: ret ptr inttoptr (i32 1 to ptr)
define ptr @main() {
  call void @called()
  ret ptr blockaddress(@uncalled, %target)
}
