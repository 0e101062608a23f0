; The counter also decides about a value that reaches a computation inside an aggregate.
; RUN: optpy -aggressive -deadargelim %s | FileCheck %s
; RUN: optpy -aggressive -deadargelim -debug-counter=deadargelim-dead-computation=9 %s \
; RUN:   | FileCheck %s --check-prefix=REFUSED

; CHECK: define internal void @f() {
; REFUSED: define internal void @f(i32 %x) {
define internal void @f(i32 %x) {
  %one = insertvalue { i32, i32 } poison, i32 %x, 0
  %two = insertvalue { i32, i32 } %one, i32 1, 1
  %back = extractvalue { i32, i32 } %two, 0
  %quotient = udiv i32 1, %back
  ret void
}
