; RUN: optpy -globaldce < %s > %t
; RUN: FileCheck %s < %t
; RUN: not grep -E 'dead_|null' %t
; RUN: optpy -globaldce -fail-if-changed -disable-output %t

@root = global ptr @referenced
@any = internal global ptr @reached
@reached = internal global i8 0
@all = internal global i8 0
@second_entry = internal global i8 0
@empty_all = internal global i8 0
@on_declared = internal global i8 0
@referenced = internal global i8 0
@compiler_held = internal global i8 0
@plain = internal global i8 0
; CHECK: @declared = external global
@declared = external global i8

@dead_leaf = internal global i8 0
@dead_all = internal global i8 0
@dead_empty_any = internal global i8 0
@dead_ping = internal global i8 0
@dead_pong = internal global i8 0
@dead_unlisted = internal global i8 0
@dead_declared = external global i8

; CHECK: @llvm.used = appending global [8 x ptr] [ptr @plain, ptr @all, ptr @any, ptr @second_entry, ptr @empty_all, ptr @on_declared, ptr @referenced, ptr @compiler_held], section "llvm.metadata"
@llvm.used = appending global [12 x ptr] [
  ptr @plain, ptr @all, ptr @dead_all, ptr @any, ptr @second_entry, ptr @empty_all, ptr @dead_empty_any,
  ptr @dead_ping, ptr @dead_pong, ptr @on_declared, ptr @referenced, ptr @compiler_held
], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @compiler_held]

!llvm.used.conditional = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12, !13}

; CHECK: !0 = !{ptr @all, i32 1, !1}
; CHECK: !1 = !{ptr @root, ptr @reached}
!0 = !{ptr @all, i32 1, !{ptr @root, null, ptr @reached}}
; CHECK: !2 = !{ptr @any, i32 0, !3}
; CHECK: !3 = !{ptr @root}
!1 = !{ptr @any, i32 0, !{ptr @dead_leaf, ptr @root}}
!2 = !{ptr @dead_all, i32 1, !{ptr @dead_declared, ptr @dead_leaf}}
; CHECK: !4 = !{ptr @second_entry, i32 0, !5}
; CHECK: !5 = !{}
!3 = !{ptr @second_entry, i32 1, !{ptr @dead_declared, ptr @dead_leaf}}
!4 = !{ptr @second_entry, i32 0, !{ptr @root}}
; CHECK: !{ptr @empty_all, i32 1, !5}
!5 = !{ptr @empty_all, i32 1, !{}}
!6 = !{ptr @dead_empty_any, i32 0, !{null}}
!7 = !{ptr @dead_ping, i32 0, !{ptr @dead_pong}}
!8 = !{ptr @dead_pong, i32 0, !{ptr @dead_ping}}
; CHECK: !{ptr addrspace(1) addrspacecast (ptr @declared to ptr addrspace(1))}
!9 = !{ptr @on_declared, i32 0, !{ptr addrspace(1) addrspacecast (ptr @declared to ptr addrspace(1))}}
; CHECK: !{ptr @referenced, i32 0, !5}
!10 = !{ptr @referenced, i32 0, !{ptr @dead_leaf}}
!11 = !{ptr @compiler_held, i32 0, !{ptr @dead_leaf}}
!12 = !{ptr @dead_unlisted, i32 0, !{ptr @root}}
!13 = !{null, i32 0, !{ptr @dead_leaf}}
