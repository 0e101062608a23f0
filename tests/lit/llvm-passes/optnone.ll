; RUN: optpy -sroa %s | FileCheck %s --check-prefixes=CHECK,SKIPPED
; RUN: optpy -O2 %s | FileCheck %s --check-prefixes=CHECK,SKIPPED
; RUN: optpy -sroa -ignore-optnone %s | FileCheck %s --check-prefixes=CHECK,RAN
; RUN: optpy -O2 -ignore-optnone %s | FileCheck %s --check-prefixes=CHECK,RAN

; CHECK: @f(i32 {{.*}}#0 {
; SKIPPED-NEXT: alloca
; RAN-NEXT: ret i32 %x
define i32 @f(i32 %x) noinline optnone {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %copy = load i32, ptr %slot
  ret i32 %copy
}

; CHECK: attributes #0 = { {{.*}}noinline {{.*}}optnone{{[a-z() ]*}} }
