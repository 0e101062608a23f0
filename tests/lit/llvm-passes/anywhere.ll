; RUN: optpy -sroa -instcombine -globaldce %s | FileCheck %s
; RUN: optpy -passes='function(sroa,dse,instcombine<no-verify-fixpoint>),globaldce' %s | FileCheck %s
; RUN: optpy -passes='globaldce,cgscc(function-attrs,function(sroa,loop(loop-rotate),instcombine))' %s | FileCheck %s
; RUN: optpy -passes='sroa<preserve-cfg>,instcombine,globaldce' -verify-each %s | FileCheck %s
; RUN: optpy -passes='function-simplification<O2>,globaldce' %s | FileCheck %s
; RUN: optpy -passes='default<O2>' %s | FileCheck %s
; RUN: optpy -O1 -emit-bitcode %s | optpy | FileCheck %s

; CHECK: source_filename = "{{.*}}anywhere.ll"
; CHECK-NOT: @unused
define internal void @unused() {
  ret void
}

; CHECK: @twice(
; CHECK-NEXT: %sum = shl i32 %x, 1
; CHECK-NEXT: ret i32 %sum
define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %copy = load i32, ptr %slot
  %sum = add i32 %copy, %copy
  ret i32 %sum
}
