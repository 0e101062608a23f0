; A callee's body can show that a call neither signals nor publishes.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s

@g = global i32 0
@slot = global ptr null

declare void @fence() nounwind
declare void @use(ptr) nounwind
declare i32 @get(ptr captures(none)) nounwind willreturn memory(argmem: read)
declare void @unknown(ptr captures(none)) #0

define void @reset(ptr captures(none) %p) #0 {
  store i32 0, ptr %p
  ret void
}

define void @clear(ptr captures(none) %p) #0 {
  call void @reset(ptr %p)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}

define linkonce_odr void @replaceable(ptr captures(none) %p) #0 {
  store i32 0, ptr %p
  ret void
}

define void @forward(ptr captures(none) %p) #0 {
  call void @unknown(ptr %p)
  ret void
}

define void @clear_volatile(ptr captures(none) %p) #0 {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

; CHECK-LABEL: @repeated(
; CHECK: call void @clear
; CHECK-NOT: call void @clear
define i32 @repeated(ptr %p) {
  call void @clear(ptr %p)
  %x = call i32 @get(ptr %p)
  call void @clear(ptr %p)
  ret i32 %x
}

; CHECK-LABEL: @before_a_loop(
; CHECK-NOT: call void @reset
; CHECK: call void @replaceable
; CHECK-NEXT: call void @forward
; CHECK-NEXT: call void @clear_volatile
define void @before_a_loop(i1 %c) {
  %a = alloca i32
  call void @use(ptr %a)
  call void @reset(ptr %a)
  call void @replaceable(ptr %a)
  call void @forward(ptr %a)
  call void @clear_volatile(ptr %a)
  br label %loop
loop:
  br i1 %c, label %loop, label %out
out:
  ret void
}

; CHECK-LABEL: @publishes_nothing(
; CHECK-NOT: store i32 77
define void @publishes_nothing(i1 %c) {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store ptr %a, ptr @slot
  call void @reset(ptr @g)
  br label %loop
loop:
  br i1 %c, label %loop, label %out
out:
  ret void
}

; CHECK-LABEL: @first_write_is_plain(
; CHECK-NOT: store i32 77
; CHECK: ret void
define void @first_write_is_plain(ptr initializes((0, 4)) %p, ptr %q) {
  store i32 77, ptr %p
  call void @reset(ptr %q)
  store i32 2, ptr %p
  ret void
}

attributes #0 = { nounwind willreturn memory(argmem: write) }
