; RUN: optpy %S/Inputs/arm.ll -emit-bitcode -o %t.bc
; RUN: optpy -link %s %t.bc 2>&1 | FileCheck %s
; CHECK: warning: linking modules of different target triples: {{.*}}targets-and-clashes.ll has 'x86_64-unknown-linux-gnu', and {{.*}}.bc has 'aarch64-unknown-linux-gnu'
; CHECK: @here = global
; CHECK: @there = global

; RUN: optpy -link %s %t.bc -mtriple=x86_64-unknown-linux-gnu -data-layout=e 2>&1 | FileCheck %s --check-prefix=QUIET
; QUIET-NOT: warning
; QUIET: @there = global

; RUN: not optpy -link %S/Inputs/conditional.ll %S/Inputs/arm.ll %s %t.bc 2>&1 | FileCheck %s --check-prefix=CLASH
; CLASH: error: cannot link {{[^ ]*}}arm.ll and {{[^ ]*}}.bc: {{.*}}'there': symbol multiply defined

target triple = "x86_64-unknown-linux-gnu"

@here = global i8 0
