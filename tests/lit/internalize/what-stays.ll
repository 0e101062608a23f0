; RUN: optpy -internalize -mtriple=x86_64-linux-gnu %s | FileCheck %s --check-prefixes=CHECK,LINUX
; RUN: optpy -internalize -mtriple=powerpc64-ibm-aix7.2 %s | FileCheck %s --check-prefixes=CHECK,AIX
; RUN: optpy -internalize -mtriple=nvptx64 %s | FileCheck %s --check-prefixes=CHECK,GPU

; CHECK: @hidden = internal global
; CHECK: @common = internal global
; CHECK: @private = private global
@hidden = hidden global i32 0
@common = common global i32 0
@private = private global i32 0

; CHECK: @declared = external global
; CHECK: @borrowed = available_externally global
; CHECK: @exported = dllexport global
; CHECK: @filled_in = externally_initialized global
@declared = external global i32
@borrowed = available_externally global i32 0
@exported = dllexport global i32 0
@filled_in = externally_initialized global i32 0

; CHECK: @for_the_linker = addrspace(1) global
; CHECK: @for_the_compiler = internal global
; CHECK: @llvm.used = appending global
; CHECK: @llvm.compiler.used = appending global
; CHECK: @llvm.global_ctors = appending global
@for_the_linker = addrspace(1) global i32 0
@for_the_compiler = global i32 0
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @for_the_linker to ptr)]
@llvm.compiler.used = appending global [1 x ptr] [ptr @for_the_compiler]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @weak, ptr null }]

; LINUX: @__stack_chk_guard = global
; LINUX: @__ssp_canary_word = internal global
; LINUX: @__llvm_rpc_client = internal global
; AIX: @__stack_chk_guard = internal global
; AIX: @__ssp_canary_word = global
; GPU: @__llvm_rpc_client = global
@__stack_chk_guard = global i64 0
@__ssp_canary_word = global i64 0
@__llvm_rpc_client = global i64 0

; CHECK: @alias = internal alias
; CHECK: @chosen = ifunc
@alias = alias i32, ptr @hidden
@chosen = ifunc void (), ptr @weak

; CHECK: define internal ptr @weak()
define weak ptr @weak() {
  ret ptr null
}

; CHECK: define void @__stack_chk_fail()
define void @__stack_chk_fail() {
  unreachable
}
