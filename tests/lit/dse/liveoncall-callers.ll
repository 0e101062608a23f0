; RUN: optpy -passes=dse,dce -S %s | FileCheck %s
; The callers have the attributes that function-attrs infers without `liveoncall`. A runtime follows
; %this at the call of @corners, so the stores behind it stay, and so do the calls on the way there.

@table = global ptr @outer
@receiver = global i32 0
@other_name = alias void (ptr), ptr @outer

declare void @corners(ptr "liveoncall" readnone captures(none), ptr readnone captures(none)) nocallback #0
declare void @apply(ptr readnone captures(none)) #0

define void @inner(ptr readnone captures(none) %this) #0 {
  call void @corners(ptr %this, ptr null)
  ret void
}

define void @outer(ptr readnone captures(none) %this) #0 {
  call void @inner(ptr %this)
  ret void
}

define void @passes_a_global() #0 {
  call void @inner(ptr @receiver)
  ret void
}

define void @innocent(ptr readnone captures(none) %this) #0 {
  ret void
}

; CHECK-LABEL: @through_two_callers(
; CHECK: store i32 1, ptr %class
; CHECK-NEXT: store ptr %class, ptr %object
; CHECK-NEXT: tail call void @outer(
define void @through_two_callers() {
  %object = alloca ptr
  %class = alloca i32
  store i32 1, ptr %class
  store ptr %class, ptr %object
  tail call void @outer(ptr %object)
  ret void
}

; CHECK-LABEL: @without_arguments(
; CHECK-NEXT: store i32 1, ptr @receiver
; CHECK-NEXT: call void @passes_a_global(
define void @without_arguments() {
  store i32 1, ptr @receiver
  call void @passes_a_global()
  store i32 2, ptr @receiver
  ret void
}

; CHECK-LABEL: @alias_pointer_and_callback(
; CHECK: store i32 1
; CHECK-NEXT: call void @other_name(
; CHECK-NEXT: store i32 2
; CHECK-NEXT: call void %method(
; CHECK-NEXT: store i32 3
; CHECK-NEXT: call void @apply(
define void @alias_pointer_and_callback(ptr %method) {
  %object = alloca i32
  store i32 1, ptr %object
  call void @other_name(ptr readnone captures(none) %object) #0
  store i32 2, ptr %object
  call void %method(ptr readnone captures(none) %object) #0
  store i32 3, ptr %object
  call void @apply(ptr %object)
  ret void
}

; CHECK-LABEL: @reaches_no_mark(
; CHECK-NOT: store
; CHECK-NOT: @innocent
; CHECK: call void @corners(
define void @reaches_no_mark() {
  %object = alloca i32
  store i32 1, ptr %object
  call void @innocent(ptr %object)
  call void @corners(ptr null, ptr %object)
  ret void
}

attributes #0 = { nounwind willreturn memory(none) }
