; RUN: optpy -verify %s | FileCheck %s
; RUN: sed 's/^declare ptr/declare liveoncall ptr/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefix=RESULT
; RUN: sed 's/%%x) ;/%%x) liveoncall ;/' %s | not optpy -verify 2>&1 | FileCheck %s --check-prefix=FUNCTION

; RESULT: error: {{.*}} marks an argument, not a return value
; FUNCTION: error: {{.*}} marks an argument, not a function

; The same letters anywhere else are left alone.
; CHECK: @liveoncall = constant [12 x i8] c" liveoncall ", !liveoncall
@liveoncall = constant [12 x i8] c" liveoncall ", !liveoncall !{}

; CHECK: declare ptr @callee(ptr "liveoncall")
declare ptr @callee(ptr liveoncall)

; CHECK: define void @caller(ptr "liveoncall" %x)
; CHECK-NEXT: {{^}}liveoncall:
; CHECK-NEXT: %is.liveoncall = call ptr @callee(ptr "liveoncall" %x)
define void @caller(ptr "liveoncall" %x) {
liveoncall:
  %is.liveoncall = call ptr @callee(ptr liveoncall %x) ; a "liveoncall in a comment
  ret void
}
