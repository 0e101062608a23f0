; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-enclosing-fill=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; A write goes if an earlier, wider one left the same bytes there.
target datalayout = "E"

; REMARK: the value is there on every path, as

; CHECK-LABEL: @high_half_first(
; CHECK: store i32 287454020, ptr %p
; CHECK-NOT: store i16 4386, ptr %q
; CHECK: {{^[}]}}
; OFF-LABEL: @high_half_first(
; OFF: store i32 287454020, ptr %p
; OFF: store i16 4386, ptr %q
; OFF: {{^[}]}}
define void @high_half_first(ptr %p, ptr %r, i8 %byte) {
  store i32 287454020, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store i16 4386, ptr %q ; goes
  ret void
}

; CHECK-LABEL: @low_half_first(
; CHECK: store i32 287454020, ptr %p
; CHECK: store i16 13124, ptr %q
; CHECK: {{^[}]}}
define void @low_half_first(ptr %p, ptr %r, i8 %byte) {
  store i32 287454020, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 0
  store i16 13124, ptr %q
  ret void
}

; CHECK-LABEL: @vector(
; CHECK: store <2
; CHECK-NOT: store i16 2, ptr %q
; CHECK: {{^[}]}}
define void @vector(ptr %p, ptr %r, i8 %byte) {
  store <2 x i16> <i16 1, i16 2>, ptr %p
  call void @look(ptr %p)
  %q = getelementptr i8, ptr %p, i64 2
  store i16 2, ptr %q ; goes
  ret void
}

declare void @look(ptr) memory(read)
