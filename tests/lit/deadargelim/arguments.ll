; RUN: optpy -deadargelim %s | FileCheck %s
; Arguments go unless something needs them, however many calls pass them on.

$group = comdat any
@sink = global i32 0
declare void @observe(i32)

; CHECK-LABEL: define internal fastcc void @middle(i16 signext %kept) section "s" comdat($group)
define internal fastcc void @middle(i8 zeroext %first, i16 signext %kept, ptr byval(i64) %last) section "s" comdat($group) {
  store i16 %kept, ptr @sink
  ret void
}

; CHECK-LABEL: define internal void @ping(i32 %seen)
; CHECK-NEXT: call void @pong(i32 %seen)
define internal void @ping(i32 %round, i32 %seen) {
  call void @pong(i32 %seen, i32 %round)
  ret void
}

; CHECK-LABEL: define internal void @pong(i32 %seen)
; CHECK: call void @ping(i32 1)
define internal void @pong(i32 %seen, i32 %round) {
  call void @observe(i32 %seen)
  call void @ping(i32 %round, i32 1)
  ret void
}

; CHECK-LABEL: define internal void @bundled(i32 %state)
; CHECK-NEXT: call void @ping(i32 2) [ "deopt"(i32 %state) ]
define internal void @bundled(i32 %state, i32 %round) {
  call void @ping(i32 %round, i32 2) [ "deopt"(i32 %state) ]
  ret void
}

; `allocsize` is dropped, because the size is no longer argument 1.
; CHECK-LABEL: define internal ptr @allocate(i64 %size) {
define internal ptr @allocate(i32 %pool, i64 %size) allocsize(1) {
  %p = inttoptr i64 %size to ptr
  ret ptr %p
}

; CHECK-LABEL: define internal void @broker(ptr %callback) {
define internal void @broker(i32 %unused, ptr %callback) !callback !2 {
  call void %callback()
  ret void
}

; The address of a block is not the address of its function.
; CHECK-LABEL: define internal void @computed_goto()
define internal void @computed_goto(i32 %unused) {
  indirectbr ptr blockaddress(@computed_goto, %end), [label %end]
end:
  ret void
}

; CHECK-LABEL: define ptr @main(
; CHECK-NEXT: tail call fastcc void @middle(i16 signext 2), !prof
; CHECK-NEXT: %p = call ptr @allocate(i64 8){{$}}
define ptr @main(ptr %q) {
  tail call fastcc void @middle(i8 zeroext 1, i16 signext 2, ptr byval(i64) %q), !prof !0
  %p = call ptr @allocate(i32 0, i64 8) allocsize(1)
  ret ptr %p
}

; CHECK: !{ptr @middle}
!named = !{!1}
!0 = !{!"branch_weights", i32 7}
!1 = !{ptr @middle}
!2 = !{!3}
!3 = !{i64 1, i1 false}
