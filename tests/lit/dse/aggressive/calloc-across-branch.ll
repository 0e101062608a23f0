; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-calloc-across-branch=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; `malloc` and `memset` become `calloc` if every path on which all goes well reaches the `memset`.

; REMARK: into calloc

; CHECK-LABEL: @not_null(
; CHECK: call ptr @calloc(i64 1, i64 %n)
; CHECK-NOT: @llvm.memset
; CHECK: {{^[}]}}
; OFF-LABEL: @not_null(
; OFF: @llvm.memset
; OFF: {{^[}]}}
define ptr @not_null(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  %c = icmp ne ptr %p, null
  br i1 %c, label %clear, label %fail
fail:
  ret ptr null
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false) ; goes
  ret ptr %p
}

; CHECK-LABEL: @diamond(
; CHECK: call ptr @calloc(i64 1, i64 %n)
; CHECK-NOT: @llvm.memset
; CHECK: {{^[}]}}
define ptr @diamond(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  br i1 %b, label %log, label %clear
log:
  call void @other()
  br label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false) ; goes
  ret ptr %p
}

; CHECK-LABEL: @two_allocations(
; CHECK: call ptr @calloc(i64 1, i64 %n)
; CHECK-NOT: @llvm.memset
; CHECK: {{^[}]}}
define ptr @two_allocations(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  %q = call ptr @malloc(i64 8)
  %c = icmp eq ptr %p, null
  %d = icmp eq ptr %q, null
  %e = or i1 %c, %d
  br i1 %e, label %fail, label %clear
fail:
  ret ptr %q
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false) ; goes
  ret ptr %p
}

; CHECK-LABEL: @not_always_cleared(
; CHECK: @llvm.memset
; CHECK: {{^[}]}}
define ptr @not_always_cleared(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  br i1 %b, label %clear, label %skip
skip:
  ret ptr %p
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}

; CHECK-LABEL: @written_on_the_way(
; CHECK: @llvm.memset
; CHECK: {{^[}]}}
define ptr @written_on_the_way(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  br i1 %b, label %fill, label %clear
fill:
  call void @use(ptr %p)
  br label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}

; CHECK-LABEL: @cleared_again(
; CHECK: @llvm.memset
; CHECK: {{^[}]}}
define ptr @cleared_again(i64 %n, i1 %b) {
  %p = call ptr @malloc(i64 %n)
  br label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  call void @use(ptr %p)
  br i1 %b, label %clear, label %exit
exit:
  ret ptr %p
}

declare void @use(ptr)
declare void @other()
declare noalias ptr @malloc(i64)
