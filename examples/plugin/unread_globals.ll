; RUN: optpy -load-pass-plugin=%S/unread_globals.py -unread-globals -globaldce %s | FileCheck %s

; CHECK-NOT: @unread
@unread = internal global i32 0
@read = internal global i32 0
@shared = internal global i32 0

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT:    store i32 2, ptr @read
; CHECK-NEXT:    store i32 3, ptr @shared
define i32 @f(ptr %p) {
  store i32 1, ptr @unread
  store i32 2, ptr @read
  store i32 3, ptr @shared
  store ptr @shared, ptr %p
  %value = load i32, ptr @read
  ret i32 %value
}
