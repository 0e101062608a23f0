; RUN: optpy -internalize -internalize-public-api-list=api -mtriple=x86_64-linux-gnu %s | FileCheck %s --check-prefixes=CHECK,ELF
; RUN: optpy -internalize -internalize-public-api-list=api -mtriple=wasm32 %s | FileCheck %s --check-prefixes=CHECK,WASM

; CHECK: $shared = comdat any
; ELF: $pair = comdat nodeduplicate
; WASM: $pair = comdat any
$shared = comdat any
$pair = comdat any
$alone = comdat any

; CHECK: @api = linkonce_odr global i32 0, comdat($shared)
; CHECK: @beside_api = linkonce_odr global i32 0, comdat($shared)
@api = linkonce_odr global i32 0, comdat($shared)
@beside_api = linkonce_odr global i32 0, comdat($shared)

; CHECK: @first = internal global i32 0, comdat($pair)
; CHECK: @second = internal global i32 0, comdat($pair)
@first = linkonce_odr global i32 0, comdat($pair)
@second = linkonce_odr global i32 0, comdat($pair)

; CHECK: @alone = internal global i32 0{{$}}
@alone = linkonce_odr global i32 0, comdat
