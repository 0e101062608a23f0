; RUN: optpy -dse %s | FileCheck %s
; @attempt saves the address of %status in @saved and calls longjmp. So the escape comes before
; the load, although no edge of the CFG leads from one to the other.
@saved = global ptr null
declare i32 @_setjmp(ptr) returns_twice
declare void @attempt(ptr)

; CHECK-LABEL: define i32 @recover(
; CHECK: store i32 42, ptr %status
define i32 @recover(ptr %jump) {
entry:
  %status = alloca i32
  %again = call i32 @_setjmp(ptr %jump) returns_twice
  %failed = icmp ne i32 %again, 0
  br i1 %failed, label %handler, label %try
try:
  call void @attempt(ptr %status)
  ret i32 0
handler:
  store i32 42, ptr %status
  %alias = load ptr, ptr @saved
  %seen = load i32, ptr %alias
  ret i32 %seen
}
