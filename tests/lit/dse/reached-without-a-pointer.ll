; RUN: optpy -dse %s | FileCheck %s
; Each call can access memory that none of its pointer arguments points to.

target triple = "x86_64-unknown-linux-gnu"

@shared = global i32 0
@lock = global i32 0

declare void @gather(i32, ...) memory(argmem: read) nounwind
declare void @scatter(ptr, ...) memory(argmem: write) nounwind willreturn
declare void @keep(ptr)
declare ptr @_Znwm(i64) nobuiltin

; CHECK-LABEL: @variadic_vector_is_read(
; CHECK: store i32 1
define void @variadic_vector_is_read() {
  %a = alloca i32
  store i32 1, ptr %a
  %pointers = insertelement <2 x ptr> zeroinitializer, ptr %a, i32 0
  call void (i32, ...) @gather(i32 0, <2 x ptr> %pointers)
  ret void
}

; CHECK-LABEL: @variadic_vector_is_written(
; CHECK-NEXT: alloca
; CHECK-NEXT: @scatter(ptr %a, <2 x ptr> %pointers)
; CHECK-NEXT: ret void
define void @variadic_vector_is_written(<2 x ptr> %pointers, <2 x i64> %numbers) {
  %a = alloca i32
  call void (ptr, ...) @scatter(ptr %a, <2 x i64> %numbers)
  call void (ptr, ...) @scatter(ptr %a, <2 x ptr> %pointers)
  ret void
}

; These are the attributes that LLVM infers.
define void @unlock(ptr writeonly captures(none) %l) memory(argmem: readwrite) nounwind willreturn {
  store atomic i32 0, ptr %l release, align 4
  ret void
}

define void @acquire(ptr readonly captures(none) %l) memory(argmem: readwrite) nounwind {
entry:
  br label %spin
spin:
  %is_ours = load atomic i32, ptr %l acquire, align 4
  %waits = icmp eq i32 %is_ours, 0
  br i1 %waits, label %spin, label %done
done:
  ret void
}

define void @increment(ptr %p) memory(argmem: readwrite) nounwind nosync {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}

; CHECK-LABEL: @another_thread_reads(
; CHECK-NEXT: store i32 1
define void @another_thread_reads() {
  store i32 1, ptr @shared
  call void @unlock(ptr @lock)
  call void @acquire(ptr @lock)
  store i32 2, ptr @shared
  ret void
}

; CHECK-LABEL: @callee_is_nosync(
; CHECK-NEXT: call void @increment
define void @callee_is_nosync() {
  store i32 1, ptr @shared
  call void @increment(ptr @lock)
  store i32 2, ptr @shared
  ret void
}

; CHECK-LABEL: @new_counts_its_calls(
; CHECK: call ptr @_Znwm
; CHECK-NEXT: store i32 0
define ptr @new_counts_its_calls() {
  store i32 0, ptr @shared
  %p = call ptr @_Znwm(i64 4) builtin
  store i32 0, ptr @shared
  ret ptr %p
}

; CHECK-LABEL: @new_reads_a_setting(
; CHECK-NEXT: store i32 1
define ptr @new_reads_a_setting() {
  store i32 1, ptr @shared
  %p = call ptr @_Znwm(i64 4) builtin nounwind
  store i32 0, ptr @shared
  ret ptr %p
}

; CHECK-LABEL: @new_reads_no_local(
; CHECK-NOT: store
; CHECK: ret ptr
define ptr @new_reads_no_local() {
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
  %p = call noalias ptr @_Znwm(i64 4) builtin
  ret ptr %p
}

; CHECK-LABEL: @new_without_noalias_reads_a_local(
; CHECK: store i32 1, ptr %a
define ptr @new_without_noalias_reads_a_local() {
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
  %p = call ptr @_Znwm(i64 4) builtin
  ret ptr %p
}

; CHECK-LABEL: @runs_a_buffer(
; CHECK: store i8 -61
define void @runs_a_buffer() {
  %code = alloca i8
  store i8 -61, ptr %code
  call void %code()
  ret void
}
