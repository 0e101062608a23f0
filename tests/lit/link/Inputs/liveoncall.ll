@alias = alias void (ptr), ptr @behind_alias

declare void @both(ptr, ptr liveoncall)

define void @defined(ptr %unmarked, ptr %this) {
  call void @both(ptr null, ptr null)
  call void @local(ptr null)
  ret void
}

define void @never_called_here(ptr %this) {
  ret void
}

define void @overridden(ptr %this) {
  ret void
}

define internal void @behind_alias(ptr %this) {
  ret void
}

define void @variadic(i32 %n, ...) {
  ret void
}

define internal void @local(ptr %other) {
  ret void
}
