; RUN: optpy -deadargelim %s | FileCheck %s
; No instruction uses these results, but they must stay.

@sink = global ptr null
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)

; CHECK-LABEL: define internal ptr @identity(ptr %p)
define internal ptr @identity(ptr %p) {
  ret ptr %p
}

; `ret ptr poison` would violate `returned`, on which ARM's callers rely.
; CHECK-LABEL: define internal ptr @constructor(ptr returned %this)
; CHECK: ret ptr %same
define internal ptr @constructor(ptr returned %this, i32 %unused) {
  store ptr %this, ptr @sink
  %same = call ptr @identity(ptr %this)
  ret ptr %same
}

; When a dead argument is removed, its `returned` is removed too.
; CHECK-LABEL: define internal void @idle()
define internal ptr @idle(ptr returned %this) {
  ret ptr %this
}

; CHECK-LABEL: define internal ptr @retained(ptr %object)
; CHECK-NEXT: ret ptr %object
define internal ptr @retained(ptr %object, i32 %unused) {
  ret ptr %object
}

; CHECK-LABEL: define internal i32 @bails_out()
; CHECK: ret i32 %r
declare i32 @llvm.experimental.deoptimize.i32(...)
define internal i32 @bails_out(i32 %unused) {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
}

; CHECK-LABEL: define internal noundef {} @nothing()
define internal noundef {} @nothing() {
  ret {} zeroinitializer
}

; CHECK-LABEL: define noundef {} @main(
; CHECK: call ptr @retained(ptr %p) [ "clang.arc.attachedcall"(
define noundef {} @main(ptr %p) {
  call ptr @constructor(ptr %p, i32 0)
  call ptr @idle(ptr %p)
  call ptr @retained(ptr %p, i32 0) [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  %unit = call {} @nothing()
  ret {} %unit
}
