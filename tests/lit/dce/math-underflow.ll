; RUN: optpy -dce %s | FileCheck %s
; An atan2 whose result underflows to zero sets errno to ERANGE.

target triple = "x86_64-unknown-linux-gnu"

declare double @atan2(double, double) nounwind willreturn

; CHECK-LABEL: @f(
; CHECK-NEXT: %underflows = call
; CHECK-NEXT: ret void
define void @f() {
  %underflows = call double @atan2(double 1.0e-300, double 1.0e+300)
  %ordinary = call double @atan2(double 1.0, double 2.0)
  %zero = call double @atan2(double 0.0, double 2.0)
  ret void
}
