; RUN: optpy -dse %s | FileCheck %s
; The caller sees memory as it is when an exception leaves, even from a call that cannot read it.

declare i32 @personality(...)
declare void @may_throw() memory(inaccessiblemem: readwrite)
declare void @cannot_throw() nounwind memory(inaccessiblemem: readwrite)
declare void @set_or_throw(ptr captures(none) initializes((0, 4))) memory(argmem: write)

; The walk up from the second store reaches the first along the edge that has no call.
; CHECK-LABEL: define void @throws_on_one_side(
; CHECK: store i32 1, ptr %p
define void @throws_on_one_side(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %side, label %join
side:
  call void @may_throw()
  br label %join
join:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: define void @throws_on_no_side(
; CHECK-NOT: store i32 1
; CHECK: store i32 2, ptr %p
define void @throws_on_no_side(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %side, label %join
side:
  call void @cannot_throw()
  br label %join
join:
  store i32 2, ptr %p
  ret void
}

; The slot dies with the function, but the handler runs before that, and the call may have thrown
; before it wrote anything.
; CHECK-LABEL: define i32 @handler_reads_what_was_not_initialized(
; CHECK: store i32 1, ptr %slot
define i32 @handler_reads_what_was_not_initialized() personality ptr @personality {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  invoke void @set_or_throw(ptr %slot) to label %done unwind label %handler
handler:
  %pad = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  %seen = load i32, ptr %slot
  ret i32 %seen
}
