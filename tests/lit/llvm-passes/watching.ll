; RUN: optpy -sroa -instcombine -print-after-all -disable-output %s 2>&1 | FileCheck %s --check-prefix=AFTER
; AFTER: IR Dump After SROAPass on [module]
; AFTER: add i32 %x, %x
; AFTER: IR Dump After InstCombinePass on [module]
; AFTER: shl i32 %x, 1

; RUN: optpy -sroa -instcombine -print-before=instcombine -disable-output %s 2>&1 | FileCheck %s --check-prefix=BEFORE
; BEFORE-NOT: SROAPass
; BEFORE: IR Dump Before InstCombinePass
; BEFORE: add i32 %x, %x

; RUN: optpy -sccp -sroa -print-changed -disable-output %s 2>&1 | FileCheck %s --check-prefix=CHANGED
; CHANGED-NOT: SCCPPass
; CHANGED: IR Dump After SROAPass
; CHANGED-NOT: @untouched

; RUN: optpy -sroa -instcombine -opt-bisect-limit=1 %s 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT: BISECT: running pass (1) sroa
; BISECT: BISECT: NOT running pass (2) instcombine
; BISECT: add i32 %x, %x

; RUN: optpy -sroa -instcombine -time-passes -disable-output %s 2>&1 | FileCheck %s --check-prefix=ROWS
; RUN: optpy -sroa -instcombine -summary -disable-output %s 2>&1 | FileCheck %s --check-prefix=ROWS
; ROWS-DAG: sroa
; ROWS-DAG: instcombine

; RUN: optpy -sccp -simplifycfg -fail-if-changed %s
; RUN: not optpy -sccp -sroa -fail-if-changed %s 2>&1 | FileCheck %s --check-prefix=GATE
; GATE: would change
; GATE-NEXT: sroa: changed the module

; RUN: optpy -aa-eval -disable-output %s 2>&1 | FileCheck %s --check-prefix=REPORT
; REPORT: Alias Analysis Evaluator Report

define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %copy = load i32, ptr %slot, !first !0
  %sum = add i32 %copy, %copy
  ret i32 %sum
}

define i32 @untouched(ptr %p) {
  %value = load i32, ptr %p, !second !1
  ret i32 %value
}

!0 = !{i32 0}
!1 = !{i32 1}
