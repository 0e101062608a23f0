; RUN: optpy -globaldce %s | FileCheck %s

; The linker may replace @replaceable by a constructor that does something.
; CHECK-NOT: @keyed
; CHECK: @llvm.global_ctors = appending global [2 x {{.*}} ptr @busy, {{.*}} ptr @replaceable,
@keyed = internal global i8 0
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 9, ptr @idle, ptr @keyed },
  { i32, ptr, ptr } { i32 9, ptr @busy, ptr null },
  { i32, ptr, ptr } { i32 1, ptr @exported, ptr null },
  { i32, ptr, ptr } { i32 1, ptr @replaceable, ptr null }]

; CHECK-NOT: @idle
; CHECK: define void @exported()
define internal void @idle() { ret void }
define void @exported() { ret void }
define weak void @replaceable() { ret void }
define internal void @busy() { call void @exported() ret void }
