; RUN: optpy -globaldce %s | FileCheck %s
; RUN: optpy -globaldce %s | not grep dead_

; CHECK: $pair = comdat any
$pair = comdat any
$dead_pair = comdat any

; CHECK: @weak = weak global
@weak = weak global i8 0
; CHECK: @partner = linkonce_odr global
@partner = linkonce_odr global i8 0, comdat($pair)
; CHECK: @listed = internal global
@listed = internal global i8 0
; CHECK: @compiler_listed = internal global
@compiler_listed = internal global i8 0
; CHECK: @in_expression = private global
@in_expression = private global [2 x i8] zeroinitializer
; CHECK: @in_prefix = internal global
@in_prefix = internal global i8 0
; CHECK: @in_prologue = internal global
@in_prologue = internal global i8 0
; CHECK: @subject = internal global
@subject = internal global i8 0
@note = global i8 0, section "notes", !associated !{ptr @subject}

@dead_member = linkonce_odr global i8 0, comdat($dead_pair)
@dead_declared = external global i8
@dead_self = internal global ptr @dead_self
@dead_label = internal global ptr blockaddress(@dead_jumps, %target)
@dead_described = internal global i8 0

@llvm.used = appending global [1 x ptr] [ptr @listed]
@llvm.compiler.used = appending global [1 x ptr] [ptr @compiler_listed]

; CHECK: @alias = alias
@alias = alias void (), ptr @aliased
@dead_alias = internal alias void (), ptr @aliased
; CHECK: @chosen = ifunc
@chosen = ifunc void (), ptr @resolver
@dead_ifunc = internal ifunc void (), ptr @resolver

; CHECK: define i64 @main()
define i64 @main() prefix ptr @in_prefix prologue ptr @in_prologue personality ptr @unwinder {
  call void @member()
  call void @inlinable()
  ret i64 ptrtoint (ptr getelementptr (i8, ptr @in_expression, i64 1) to i64)
}

; CHECK: @member()
define linkonce_odr void @member() comdat($pair) { ret void }
; CHECK: define internal void @aliased()
define internal void @aliased() { ret void }
; CHECK: define internal ptr @resolver()
define internal ptr @resolver() { ret ptr null }
; CHECK: declare i32 @unwinder
declare i32 @unwinder(...)
; CHECK: define available_externally void @inlinable()
define available_externally void @inlinable() { ret void }

define available_externally void @dead_inlinable() { ret void }
define internal void @dead_ping() { call void @dead_pong() ret void }
define internal void @dead_pong() { call void @dead_ping() ret void }
define internal void @dead_jumps() {
  br label %target
target:
  ret void
}

; CHECK: distinct !{null, ptr @weak}
!notes = !{!0}
!0 = !{ptr @dead_described, ptr @weak}
