; An atomic or volatile store does not always make an earlier store dead.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s

@slot = global ptr null

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)
declare void @fence() nounwind
declare void @local_work() nounwind nosync

; A thread that finds the object in @slot may load from it before the last store.
; CHECK-LABEL: @released_by_a_call(
; CHECK: store i32 77
define void @released_by_a_call() {
  %object = call ptr @malloc(i64 4)
  store i32 77, ptr %object
  call void @fence()
  store atomic ptr %object, ptr @slot monotonic, align 8
  store atomic i32 2, ptr %object monotonic, align 4
  ret void
}

; CHECK-LABEL: @not_released(
; CHECK-NOT: store i32 77
; CHECK: ret void
define void @not_released() {
  %object = call ptr @malloc(i64 4)
  store i32 77, ptr %object
  call void @local_work()
  store atomic i32 2, ptr %object monotonic, align 4
  store atomic ptr %object, ptr @slot monotonic, align 8
  ret void
}

; CHECK-LABEL: @promises_a_plain_first_write(
; CHECK: store i32 1
define void @promises_a_plain_first_write(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  store volatile i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @volatile_write_in_between(
; CHECK: store i32 1
define void @volatile_write_in_between(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  store volatile i32 2, ptr %p
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @atomic_write_before_halves(
; CHECK: store i32 1
define void @atomic_write_before_halves(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  store atomic i32 2, ptr %p monotonic, align 4
  store i16 3, ptr %p
  %high = getelementptr i8, ptr %p, i64 2
  store i16 3, ptr %high
  ret void
}

; CHECK-LABEL: @volatile_memset(
; CHECK: store i32 1
define void @volatile_memset(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

; CHECK-LABEL: @volatile_write_to_other_bytes(
; CHECK-NOT: store i32 1
; CHECK: ret void
define void @volatile_write_to_other_bytes(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store volatile i32 2, ptr %next
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @promises_nothing(
; CHECK-NOT: store i32 1
define void @promises_nothing(ptr %p) {
  store i32 1, ptr %p
  store volatile i32 2, ptr %p
  ret void
}

define void @unlock(ptr %lock) nounwind memory(argmem: readwrite) {
  %old = atomicrmw xchg ptr %lock, i32 0 release
  ret void
}

; CHECK-LABEL: @released_through_an_argument(
; CHECK: store i32 77
define void @released_through_an_argument(ptr %lock) {
  %object = call ptr @malloc(i64 4)
  store i32 77, ptr %object
  call void @unlock(ptr %lock)
  store atomic ptr %object, ptr @slot monotonic, align 8
  store atomic i32 2, ptr %object monotonic, align 4
  ret void
}

; CHECK-LABEL: @raced_by_an_atomic_memset(
; CHECK: store i32 77
define void @raced_by_an_atomic_memset() {
  %object = call ptr @malloc(i64 4)
  store i32 77, ptr %object
  call void @fence()
  store atomic ptr %object, ptr @slot monotonic, align 8
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %object, i8 2, i64 4, i32 4)
  ret void
}

; CHECK-LABEL: @promise_behind_a_select(
; CHECK: store i32 77
define void @promise_behind_a_select(ptr initializes((0, 4)) %p, ptr %q, i1 %c) {
  %either = select i1 %c, ptr %p, ptr %q
  store i32 77, ptr %either
  store atomic i32 2, ptr %either monotonic, align 4
  store i32 3, ptr %p
  ret void
}

declare void @_ZdlPv(ptr) nounwind

; A call that frees the object shows it to no other thread.
; CHECK-LABEL: @freed_on_the_other_paths(
; CHECK-NOT: store i32 77
; CHECK: ret void
define void @freed_on_the_other_paths(i32 %error) {
  %object = call ptr @malloc(i64 4)
  store i32 77, ptr %object
  switch i32 %error, label %fail [ i32 0, label %publish  i32 1, label %give_up ]
give_up:
  call void @_ZdlPv(ptr captures(none) %object)
  unreachable
fail:
  call void @_ZdlPv(ptr captures(none) %object)
  unreachable
publish:
  store atomic i32 2, ptr %object monotonic, align 4
  store atomic ptr %object, ptr @slot monotonic, align 8
  ret void
}

declare void @write_only_fence() nounwind memory(write)

; CHECK-LABEL: @stored_through_a_select(
; CHECK: store i32 77
define void @stored_through_a_select(i1 %c) {
  %object = call ptr @malloc(i64 8)
  %by_bytes = getelementptr i8, ptr %object, i64 4
  %by_index = getelementptr i32, ptr %object, i64 1
  %either = select i1 %c, ptr %by_bytes, ptr %by_index
  store i32 77, ptr %either
  call void @write_only_fence()
  store atomic ptr %object, ptr @slot monotonic, align 8
  store atomic i32 2, ptr %by_bytes unordered, align 4
  ret void
}

; CHECK-LABEL: @promise_on_a_dying_argument(
; CHECK: store i32 77
define void @promise_on_a_dying_argument(ptr initializes((0, 4)) dead_on_return %p) {
  store i32 77, ptr %p
  store volatile i32 2, ptr %p
  ret void
}

define void @set(ptr writeonly captures(none) %p) nounwind willreturn memory(argmem: readwrite) {
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

; CHECK-LABEL: @atomic_write_in_a_callee(
; CHECK: store i32 77
define void @atomic_write_in_a_callee(ptr noalias initializes((0, 4)) %p) {
  store i32 77, ptr %p
  call void @set(ptr %p)
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @callee_writes_another_object(
; CHECK-NOT: store i32 77
; CHECK: ret void
define void @callee_writes_another_object(ptr noalias initializes((0, 4)) %p, ptr %q) {
  store i32 77, ptr %p
  call void @set(ptr %q)
  store i32 2, ptr %p
  ret void
}

declare void @fill(ptr initializes((0, 4))) nounwind memory(argmem: write)

; CHECK-LABEL: @callee_promises_a_plain_first_write(
; CHECK-NOT: store i32 77
; CHECK: ret void
define void @callee_promises_a_plain_first_write(ptr initializes((0, 4)) %p) {
  store i32 77, ptr %p
  call void @fill(ptr %p)
  ret void
}
