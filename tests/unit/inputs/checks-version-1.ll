; The checks in this file are written by optpy-test --update.
; RUN: optpy -passes=dse,globaldce %s | FileCheck %s --check-prefixes=CHECK,BOTH
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefixes=CHECK,DSE

@dead = internal global i32 0
@live = global i32 1
@other = alias i32, ptr @live

; BOTH-NOT:   @dead =
; BOTH:       @live = global i32 1
; BOTH:       @other = alias i32, ptr @live
; DSE:       @dead = internal global i32 0
; DSE:       @live = global i32 1
; DSE:       @other = alias i32, ptr @live
declare void @sink(ptr) nounwind
; CHECK:       declare void @sink(ptr) #[[ATTR0:[0-9]+]]

; The first store is overwritten.
define void @twice(ptr %p, i32 %x) {
; CHECK-LABEL: define void @twice(
; CHECK-SAME:  ptr [[P:%[^ ,]+]], i32 [[X:%[^ ,]+]]) {
; CHECK-NEXT:  store i32 [[X]], ptr [[P]], align 4, !note [[META0:![0-9]+]]
; CHECK-NEXT:  call void @sink(ptr [[P]])
; CHECK-NEXT:  ret void
; CHECK-NEXT:  }
  store i32 0, ptr %p
  store i32 %x, ptr %p, !note !0
  call void @sink(ptr %p)
  ret void
}

!0 = !{!"kept"}
; CHECK:       attributes #[[ATTR0]] = { nounwind }
; CHECK:       [[META0]] = !{!"kept"}
