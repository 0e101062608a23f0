; RUN: optpy -deadargelim %s | FileCheck %s
; Where the signature must stay, calls pass poison for what the body ignores.

@sink = global i32 0

; CHECK-LABEL: define void @public(ptr nonnull %unused, i32 noundef %used)
define void @public(ptr noundef nonnull dereferenceable(4) %unused, i32 noundef %used) {
  store i32 %used, ptr @sink
  ret void
}

define linkonce_odr void @one_of_many(i32 %unused) {
  ret void
}

define weak void @replaceable(i32 %unused) {
  ret void
}

; A call marked `builtin` may be given the library's behaviour.
define void @_ZdlPv(ptr %unused) nobuiltin {
  ret void
}

define void @copies(ptr byval(i32) %unused, ptr swifterror %error) {
  ret void
}

; A later pass may use the argument in place of the result.
define ptr @returns_it(ptr returned %same) {
  ret ptr @sink
}

; CHECK-LABEL: define ptr @main(
; CHECK: call void @public(ptr poison, i32 noundef 1)
; CHECK-NEXT: call void @public(ptr %p)
; CHECK-NEXT: call void @one_of_many(i32 2)
; CHECK-NEXT: call void @replaceable(i32 3)
; CHECK-NEXT: call void @_ZdlPv(ptr %p)
; CHECK-NEXT: call void @copies(ptr byval(i32) %p, ptr swifterror %error)
; CHECK-NEXT: call ptr @returns_it(ptr @sink)
define ptr @main(ptr %p) {
  %error = alloca swifterror ptr
  call void @public(ptr noundef dereferenceable_or_null(4) %p, i32 noundef 1)
  call void @public(ptr %p)
  call void @one_of_many(i32 2)
  call void @replaceable(i32 3)
  call void @_ZdlPv(ptr %p) builtin
  call void @copies(ptr byval(i32) %p, ptr swifterror %error)
  %r = call ptr @returns_it(ptr @sink)
  ret ptr %r
}
