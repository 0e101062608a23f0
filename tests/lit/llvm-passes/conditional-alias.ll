; RUN: optpy -globalopt -internalize -globaldce %s | FileCheck %s
; The entry is about the alias. On the aliasee, it would lift a hold that has no condition.

; CHECK: @held = internal global i32 1
; CHECK: @llvm.used = appending global [1 x ptr] [ptr @held]
@held = internal global i32 1
@dead = internal global i32 2
@alias = internal alias i32, ptr @held
@llvm.used = appending global [1 x ptr] [ptr @held], section "llvm.metadata"

define ptr @user() {
  ret ptr @alias
}

!llvm.used.conditional = !{!0}
!0 = !{ptr @alias, i32 0, !{ptr @dead}}
