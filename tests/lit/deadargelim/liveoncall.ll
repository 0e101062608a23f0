; RUN: optpy -deadargelim %s | FileCheck %s
; No body here uses an argument. Those that are marked stay, with all that feeds them.

@object = global i32 0
declare i32 @personality(...)
declare void @declared(ptr liveoncall)

; CHECK-LABEL: define internal void @method(ptr "liveoncall" %this)
define internal void @method(i32 %unused, ptr liveoncall %this) {
  ret void
}

; CHECK-LABEL: define internal void @marked_at_one_call(ptr %this)
define internal void @marked_at_one_call(i32 %unused, ptr %this) {
  ret void
}

; CHECK-LABEL: define void @public(ptr noundef "liveoncall" %this, i32 %unused)
define void @public(ptr noundef "liveoncall" %this, i32 noundef %unused) {
  ret void
}

define void @public_unmarked(ptr %this) {
  ret void
}

; CHECK-LABEL: define internal void @variadic(...)
define internal void @variadic(...) {
  ret void
}

; CHECK-LABEL: define internal ptr @finds_receiver()
define internal ptr @finds_receiver(i32 %unused) {
  ret ptr @object
}

; CHECK-LABEL: define internal void @caller(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e)
; CHECK-NEXT: %found = call ptr @finds_receiver()
; CHECK-NEXT: call void @method(ptr %found)
; CHECK-NEXT: call void @method(ptr %a)
; CHECK-NEXT: call void @public(ptr noundef %b, i32 poison)
; CHECK-NEXT: call void @public_unmarked(ptr noundef "liveoncall" %c)
; CHECK-NEXT: call void @public_unmarked(ptr poison)
; CHECK-NEXT: call void (...) @variadic(i32 1, ptr "liveoncall" %d)
; CHECK-NEXT: invoke void @marked_at_one_call(ptr "liveoncall" %e)
define internal void @caller(i32 %unused, ptr %a, ptr %b, ptr %c, ptr %d, ptr %e) personality ptr @personality {
  %found = call ptr @finds_receiver(i32 %unused)
  call void @method(i32 %unused, ptr %found)
  call void @method(i32 %unused, ptr %a)
  call void @public(ptr noundef %b, i32 1)
  call void @public_unmarked(ptr noundef liveoncall %c)
  call void @public_unmarked(ptr noundef %c)
  call void (...) @variadic(i32 1, ptr liveoncall %d)
  invoke void @marked_at_one_call(i32 %unused, ptr liveoncall %e) to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret void
}
