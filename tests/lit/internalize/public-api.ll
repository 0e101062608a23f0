; RUN: optpy -internalize -internalize-public-api-list='main,api_*' %s | FileCheck %s
; RUN: optpy -internalize -internalize-public-api-list=main -internalize-public-api-list='api_[a-o]???' %s | FileCheck %s
; RUN: echo 'api_*' > %t
; RUN: optpy -internalize -internalize-public-api-list=main -internalize-public-api-file=%t %s | FileCheck %s
; RUN: optpy '-passes=internalize<preserve-gv=main;preserve-gv=api_open>' %s | FileCheck %s

; RUN: optpy -internalize -internalize-public-api-file=%t.missing -disable-output %s 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: internalize cannot read {{.*}}.missing
; RUN: optpy -internalize '-internalize-public-api-list=api_[' -disable-output %s 2>&1 | FileCheck %s --check-prefix=MALFORMED
; MALFORMED: ignores the pattern 'api_[': a '[' is not closed

; CHECK: @main = global
; CHECK: @mainly = internal global
; CHECK: @api_open = global
; CHECK: @not_api_open = internal global
@main = global i32 0
@mainly = global i32 0
@api_open = global i32 0
@not_api_open = global i32 0
