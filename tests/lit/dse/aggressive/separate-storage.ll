; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-separate-storage=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; Two objects do not alias where they are assumed to be separate storage.

; REMARK: they are assumed to be separate storage

; CHECK-LABEL: @assumed(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
; OFF-LABEL: @assumed(
; OFF: store i32 1, ptr %p
; OFF: store i32 2, ptr %p
; OFF: {{^[}]}}
define void @assumed(ptr %p, ptr %q, ptr %r, i64 %i, i1 %b) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @any_offset(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @any_offset(ptr %p, ptr %q, ptr %r, i64 %i, i1 %b) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %q, ptr %p) ]
  %e = getelementptr i8, ptr %q, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %e
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @third_pointer(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @third_pointer(ptr %p, ptr %q, ptr %r, i64 %i, i1 %b) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i32 1, ptr %p
  %v = load i32, ptr %r
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @on_one_path(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @on_one_path(ptr %p, ptr %q, ptr %r, i64 %i, i1 %b) {
  br i1 %b, label %then, label %join
then:
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  br label %join
join:
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @not_reached_yet(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @not_reached_yet(ptr %p, ptr %q, ptr %r, i64 %i, i1 %b) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  ret void
}

; The next iteration's %q may be %p.
; CHECK-LABEL: @another_iteration(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @another_iteration(ptr %p, ptr %r) {
entry:
  br label %loop
loop:
  %q = call ptr @next()
  %v = load i32, ptr %q
  %c = icmp eq i32 %v, 0
  br i1 %c, label %then, label %exit
then:
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i32 1, ptr %p
  br label %loop
exit:
  store i32 2, ptr %p
  ret void
}

declare void @keep(i32)
declare ptr @next() nounwind willreturn memory(inaccessiblemem: readwrite)
