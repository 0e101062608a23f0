; RUN: optpy -globaldce %s | FileCheck %s --check-prefixes=CHECK,UNIT
; RUN: optpy '-passes=globaldce<vfe-linkage-unit-visibility>' %s | FileCheck %s --check-prefixes=CHECK,LINKED
; RUN: optpy -globaldce -enable-vfe=false %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -why-live=called -why-live=uncalled -disable-output %s 2>&1 | FileCheck %s --check-prefix=WHY

; WHY: may be the target of a virtual call in @main, through @closed
; WHY: the vtable @closed holds it, but no live virtual call reaches it

; CHECK: @closed = {{.*}} [ptr @called, ptr null]
; OFF: @closed = {{.*}} [ptr @called, ptr @uncalled]
@closed = constant [2 x ptr] [ptr @called, ptr @uncalled], !type !{i64 0, !"A"}, !vcall_visibility !{i64 2}

; UNIT: @hidden = {{.*}} [ptr @first_hidden, ptr @in_hidden]
; LINKED: @hidden = {{.*}} [ptr @first_hidden, ptr null]
@hidden = constant [2 x ptr] [ptr @first_hidden, ptr @in_hidden], !type !{i64 0, !"A"}, !vcall_visibility !{i64 1}

; A call at an unknown offset may reach any slot.
; CHECK: @indexed = {{.*}} [ptr @in_indexed]
@indexed = constant [1 x ptr] [ptr @in_indexed], !type !{i64 0, !"B"}, !vcall_visibility !{i64 2}

; Only bytes 8 to 24 are virtual functions, and @both is outside them as well.
; CHECK: @ranged = {{.*}} [ptr @both, ptr @both, ptr null]
@ranged = constant [3 x ptr] [ptr @both, ptr @both, ptr @in_range], !type !{i64 8, !"C"}, !vcall_visibility !{i64 2, i64 8, i64 24}

; CHECK: @relative = {{.*}} [i32 0, i32 trunc {{.*}} @near to
@relative = constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @far to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
], !type !{i64 0, !"D"}, !vcall_visibility !{i64 2}

define void @main(ptr %table, i32 %offset) {
  call { ptr, i1 } @llvm.type.checked.load(ptr %table, i32 0, metadata !"A")
  call { ptr, i1 } @llvm.type.checked.load(ptr %table, i32 %offset, metadata !"B")
  call { ptr, i1 } @llvm.type.checked.load.relative(ptr %table, i32 4, metadata !"D")
  ret void
}

; A call in a dead function keeps nothing.
define internal void @unreached(ptr %table) {
  call { ptr, i1 } @llvm.type.checked.load(ptr %table, i32 8, metadata !"A")
  ret void
}

declare void @called()
declare void @uncalled()
declare void @first_hidden()
declare void @in_hidden()
declare void @in_indexed()
declare void @both()
declare void @in_range()
declare void @near()
declare void @far()

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Virtual Function Elim", i32 1}
