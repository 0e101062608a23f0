; RUN: optpy -deadargelim %s | FileCheck %s
; Results that no instruction uses, and that must stay all the same.

@sink = global ptr null
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)

; CHECK-LABEL: define internal ptr @identity(ptr %p)
define internal ptr @identity(ptr %p) {
  ret ptr %p
}

; `ret ptr poison` would break the promise, on which ARM's callers rely.
; CHECK-LABEL: define internal ptr @constructor(ptr returned %this)
; CHECK: ret ptr %same
define internal ptr @constructor(ptr returned %this, i32 %unused) {
  store ptr %this, ptr @sink
  %same = call ptr @identity(ptr %this)
  ret ptr %same
}

; A dead argument takes its promise with it.
; CHECK-LABEL: define internal void @idle()
define internal ptr @idle(ptr returned %this) {
  ret ptr %this
}

; CHECK-LABEL: define internal ptr @retained(ptr %object)
; CHECK-NEXT: ret ptr %object
define internal ptr @retained(ptr %object, i32 %unused) {
  ret ptr %object
}

; Under swifttailcc the arguments of a musttail call may change, but not its result.
; CHECK-LABEL: define internal swifttailcc i32 @continuation()
; CHECK-NEXT: ret i32 poison
define internal swifttailcc i32 @continuation(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define internal swifttailcc i32 @suspends()
; CHECK-NEXT: musttail call swifttailcc i32 @continuation()
define internal swifttailcc i32 @suspends(i32 %x) {
  %r = musttail call swifttailcc i32 @continuation(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define internal swifttailcc noundef i32 @defined(i32 %x)
; CHECK-NEXT: ret i32 %x
define internal swifttailcc noundef i32 @defined(i32 %x) {
  ret i32 %x
}

define internal swifttailcc i32 @suspends_to_defined() {
  %r = musttail call swifttailcc i32 @defined(i32 1)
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
