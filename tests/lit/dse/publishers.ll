; What can hand a released object to another thread, and what cannot.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s

@slot = global ptr null

declare void @fence() nounwind
declare void @use(ptr) nounwind
declare void @wait() nounwind nosync memory(none)
declare void @halt() noreturn nounwind nosync memory(none)
declare void @park(ptr readnone) noreturn nounwind nosync memory(none)
declare void @post(ptr) nounwind willreturn nosync memory(inaccessiblemem: readwrite)
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare void @fill_and_capture(ptr) nounwind willreturn memory(argmem: write)
declare i32 @get(ptr captures(none)) nounwind willreturn memory(argmem: read)
declare void @init(ptr initializes((0, 4))) nounwind memory(argmem: readwrite)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

; The two relaxed stores may become visible in either order.
; CHECK-LABEL: @published_after_an_atomic_overwrite(
; CHECK: store i32 77
define void @published_after_an_atomic_overwrite() {
  %a = call ptr @malloc(i64 4)
  store i32 77, ptr %a
  call void @fence()
  store atomic i32 2, ptr %a monotonic, align 4
  store atomic ptr %a, ptr @slot monotonic, align 8
  ret void
}

; CHECK-LABEL: @published_in_inaccessible_memory(
; CHECK: store i32 77
define void @published_in_inaccessible_memory() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  call void @post(ptr %a)
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @published_by_an_intrinsic(
; CHECK: store i32 77
define void @published_by_an_intrinsic() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  %i = ptrtoint ptr %a to i64
  call i64 @llvm.nvvm.atomic.exch.gen.i.sys.i64.p0(ptr @slot, i64 %i)
  br label %loop
loop:
  br label %loop
}

; `!noalias` speaks of the address that is written, not of the value.
; CHECK-LABEL: @published_in_another_scope(
; CHECK: store i32 77
define void @published_in_another_scope() {
  %a = alloca i32
  store i32 77, ptr %a, !alias.scope !2
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8, !noalias !2
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @stops_in_a_call_that_captures(
; CHECK: store i32 77
define void @stops_in_a_call_that_captures() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  call void @park(ptr %a)
  unreachable
}

; CHECK-LABEL: @volatile_overwrite(
; CHECK-NOT: store i32 77
define void @volatile_overwrite() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store volatile i32 2, ptr %a
  ret void
}

; CHECK-LABEL: @volatile_write_to_another_field(
; CHECK-NOT: store i32 77
define void @volatile_write_to_another_field(i1 %c) {
  %a = alloca [2 x i32]
  %b = getelementptr i8, ptr %a, i64 4
  store i32 77, ptr %a
  call void @fence()
  store volatile i32 2, ptr %b
  br label %loop
loop:
  br i1 %c, label %loop, label %out
out:
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret void
}

; CHECK-LABEL: @released_on_another_path(
; CHECK-NOT: store i32 77
define void @released_on_another_path(i1 %c) {
  %a = alloca i32
  store i32 77, ptr %a
  br i1 %c, label %publish, label %out
publish:
  store atomic ptr %a, ptr @slot monotonic, align 8
  call void @halt()
  unreachable
out:
  call void @fence()
  ret void
}

; A load by another thread would race with the end of the slot.
; CHECK-LABEL: @ends_after_an_atomic_overwrite(
; CHECK-NOT: store i32 77
define void @ends_after_an_atomic_overwrite() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  store atomic i32 2, ptr %a monotonic, align 4
  ret void
}

; CHECK-LABEL: @initialized_by_the_call_that_captures(
; CHECK-NOT: store i32 77
define void @initialized_by_the_call_that_captures() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  call void @init(ptr %a)
  call void @fence()
  ret void
}

; CHECK-LABEL: @partly_overwritten_before_it_waits(
; CHECK-NOT: store i32 77
define void @partly_overwritten_before_it_waits() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store volatile ptr %a, ptr @slot
  store i8 2, ptr %a
  call void @wait()
  call void @use(ptr %a)
  ret void
}

; CHECK-LABEL: @captured_only_by_the_write_itself(
; CHECK-NOT: call
define void @captured_only_by_the_write_itself(i1 %c) {
  %a = alloca i32
  call void @fill_and_capture(ptr %a)
  br label %loop
loop:
  br i1 %c, label %loop, label %out
out:
  ret void
}

; CHECK-LABEL: @repeated_at_once(
; CHECK: call void @fill
; CHECK-NOT: call void @fill
define void @repeated_at_once(ptr %p) {
  call void @fill(ptr %p)
  call void @fill(ptr %p)
  ret void
}

; CHECK-LABEL: @repeated_after_plain_accesses(
; CHECK: call void @fill
; CHECK-NOT: call void @fill
define i32 @repeated_after_plain_accesses(ptr %p, ptr noalias %q) {
  call void @fill(ptr %p)
  %x = load i32, ptr %p
  store i32 1, ptr %q
  call void @fill(ptr %p)
  ret i32 %x
}

; CHECK-LABEL: @repeated_after_other_writes(
; CHECK: call void @fill(ptr %p)
; CHECK-NOT: call void @fill(ptr %p)
define void @repeated_after_other_writes(ptr %p, ptr noalias %q, ptr noalias %r) {
  call void @fill(ptr %p)
  call void @fill(ptr %q)
  call void @llvm.memcpy.p0.p0.i64(ptr %r, ptr %q, i64 4, i1 false)
  call void @fill(ptr %p)
  ret void
}

; CHECK-LABEL: @looks_on_another_path(
; CHECK: call void @fill
; CHECK-NOT: call void @fill
define i32 @looks_on_another_path(ptr %p, i1 %c) {
  call void @fill(ptr %p)
  br i1 %c, label %again, label %look
again:
  call void @fill(ptr %p)
  ret i32 0
look:
  %x = call i32 @get(ptr %p)
  call void @fence()
  ret i32 %x
}

; The earliest escape is the branch, but no capture comes before the tail calls.
; CHECK-LABEL: @captured_on_another_path(
; CHECK-NOT: store i32 77
define void @captured_on_another_path(i1 %c) {
  %a = alloca i32
  store i32 77, ptr %a
  br i1 %c, label %fast, label %slow
fast:
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret void
slow:
  tail call void @fence()
  tail call void @fence()
  store i32 2, ptr %a
  call void @use(ptr %a)
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
