; RUN: optpy -deadargelim %s | FileCheck %s
; Every argument and result here is unused, and every one stays.

@table = global [1 x ptr] [ptr @in_a_table]
@other_name = alias void (i32), ptr @aliased

; CHECK: define internal i32 @in_a_table(i32 %x)
define internal i32 @in_a_table(i32 %x) {
  ret i32 0
}

; CHECK: define internal void @aliased(i32 %x)
define internal void @aliased(i32 %x) {
  ret void
}

; CHECK: define internal void @given_to_itself(ptr %x)
define internal void @given_to_itself(ptr %x) {
  ret void
}

; CHECK: define internal void @miscalled(i32 %x)
define internal void @miscalled(i32 %x) {
  ret void
}

; CHECK: define internal void @naked(i32 %x)
define internal void @naked(i32 %x) naked {
  unreachable
}

; CHECK: define internal void @laid_out(i32 %x, ptr inalloca(i32) %frame)
define internal void @laid_out(i32 %x, ptr inalloca(i32) %frame) {
  ret void
}

; CHECK: define internal void @prepared(i32 %x, ptr preallocated(i32) %frame)
define internal void @prepared(i32 %x, ptr preallocated(i32) %frame) {
  ret void
}

; CHECK: define internal i32 @tail_callee(i32 %x)
define internal i32 @tail_callee(i32 %x) {
  ret i32 0
}

; CHECK: define internal i32 @tail_caller(i32 %x)
define internal i32 @tail_caller(i32 %x) {
  %r = musttail call i32 @tail_callee(i32 0)
  ret i32 %r
}

; CHECK: define internal swifttailcc void @continuation(i32 %x)
define internal swifttailcc void @continuation(i32 %x) {
  ret void
}

; CHECK: define internal swifttailcc void @suspends(i64 %x)
define internal swifttailcc void @suspends(i64 %x) {
  musttail call swifttailcc void @continuation(i32 0)
  ret void
}

; CHECK: define internal x86_intrcc void @handler(ptr byval(i8) %frame, i64 %code)
define internal x86_intrcc void @handler(ptr byval(i8) %frame, i64 %code) {
  store i64 %code, ptr @table
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK-NEXT: call void @given_to_itself(ptr poison)
; CHECK-NEXT: call void @miscalled(i64 1)
; CHECK-NEXT: call void @naked(i32 2)
define void @main() {
  call void @given_to_itself(ptr @given_to_itself)
  call void @miscalled(i64 1)
  call void @naked(i32 2)
  ret void
}
