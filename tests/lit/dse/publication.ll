; A write stays if another thread may read it while this one waits, or never goes on.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s

@slot = global ptr null
@flag = global i32 0
@g = global i32 0

declare void @fence() nounwind
declare void @use(ptr) nounwind
declare void @halt() noreturn nounwind nosync memory(none)
declare void @compute() nounwind willreturn memory(none)
declare void @store_relaxed(ptr, i64) nounwind willreturn nosync memory(argmem: readwrite)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

; CHECK-LABEL: @copied_argument(
; CHECK: store i32 77
define void @copied_argument(ptr byval(i32) %a) {
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @stops_in_a_call(
; CHECK: store i32 77
define void @stops_in_a_call() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  call void @halt()
  unreachable
}

; CHECK-LABEL: @call_returns(
; CHECK-NOT: store i32 77
define void @call_returns() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  call void @compute()
  ret void
}

; CHECK-LABEL: @heap_on_a_path_that_stops(
; CHECK: store i32 77
define void @heap_on_a_path_that_stops(i1 %c) {
  %a = call ptr @malloc(i64 4)
  store i32 77, ptr %a
  br i1 %c, label %publish, label %out
publish:
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  call void @halt()
  unreachable
out:
  store i32 1, ptr %a
  ret void
}

; CHECK-LABEL: @exit_is_never_taken(
; CHECK: store i32 77
define void @exit_is_never_taken() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  %old = atomicrmw xchg ptr @slot, ptr %a monotonic
  br label %loop
loop:
  %done = load volatile i1, ptr @flag
  br i1 %done, label %out, label %loop
out:
  store i32 1, ptr %a
  ret void
}

; CHECK-LABEL: @overwritten_before_it_waits(
; CHECK-NOT: store i32 77
define void @overwritten_before_it_waits() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  store i32 1, ptr %a
  call void @halt()
  unreachable
}

; CHECK-LABEL: @published_by_a_call(
; CHECK: store i32 77
define void @published_by_a_call() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  %bits = ptrtoint ptr %a to i64
  call void @store_relaxed(ptr @slot, i64 %bits)
  call void @halt()
  unreachable
}

; CHECK-LABEL: @escapes_by_a_plain_store(
; CHECK-NOT: store i32 77
define void @escapes_by_a_plain_store() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store ptr %a, ptr @slot
  call void @halt()
  unreachable
}

define void @set(ptr writeonly captures(none) %p) nounwind willreturn nosync memory(argmem: readwrite) {
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

define void @set_indirectly(ptr writeonly captures(none) %p) nounwind willreturn nosync memory(argmem: readwrite) {
  call void @set(ptr %p)
  ret void
}

; The other thread answers in @flag once it has seen the 1 in @g.
; CHECK-LABEL: @handshake(
; CHECK: call void @set_indirectly
define void @handshake() {
  call void @set_indirectly(ptr @g)
  br label %wait
wait:
  %answer = atomicrmw xchg ptr @flag, i32 0 monotonic
  %none = icmp eq i32 %answer, 0
  br i1 %none, label %wait, label %out
out:
  store i32 0, ptr @g
  ret void
}

; CHECK-LABEL: @signals_through_a_stack_slot(
; CHECK: call void @set
define void @signals_through_a_stack_slot() {
  %a = alloca i32
  call void @use(ptr %a)
  call void @set(ptr %a)
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @signal_is_overwritten_at_once(
; CHECK-NOT: call void @set
define void @signal_is_overwritten_at_once() {
  call void @set(ptr @g)
  store volatile i32 2, ptr @g
  ret void
}

; CHECK-LABEL: @signals_to_nobody(
; CHECK-NOT: call void @set
define void @signals_to_nobody() {
  %a = alloca i32
  call void @set(ptr %a)
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @released_by_a_tail_call(
; CHECK: store i32 77
define void @released_by_a_tail_call() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 77, ptr %a
  tail call void @fence()
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @ends_in_a_tail_call(
; CHECK-NOT: store i32 77
define void @ends_in_a_tail_call() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 77, ptr %a
  tail call void @fence()
  unreachable
}

declare i32 @get(ptr captures(none)) nounwind willreturn nosync memory(argmem: read)

; CHECK-LABEL: @signals_again(
; CHECK-COUNT-2: call void @set
define i32 @signals_again() {
  call void @set(ptr @g)
  %was_reset = call i32 @get(ptr @g)
  call void @set(ptr @g)
  ret i32 %was_reset
}

; CHECK-LABEL: @repeats_in_private(
; CHECK: call void @set
; CHECK-NOT: call void @set
define i32 @repeats_in_private(ptr noalias %p) {
  call void @set(ptr %p)
  %one = call i32 @get(ptr %p)
  call void @set(ptr %p)
  ret i32 %one
}
