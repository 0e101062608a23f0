; RUN: optpy -lower-virtual-calls %s | FileCheck %s
; RUN: optpy -lower-virtual-calls %s | FileCheck %s --check-prefix=GONE
; GONE-NOT: llvm.type
; Checked loads become plain ones, in optnone functions too.

; CHECK-LABEL: @plain(
; CHECK-NEXT: [[SLOT:%.*]] = getelementptr i8, ptr %vtable, i32 8
; CHECK-NEXT: %callee = load ptr, ptr [[SLOT]], align 8
; CHECK-NEXT: ret ptr %callee
define ptr @plain(ptr %vtable) noinline optnone {
  %pair = call {ptr, i1} @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"A")
  %unused = extractvalue {ptr, i1} %pair, 1
  %callee = extractvalue {ptr, i1} %pair, 0
  ret ptr %callee
}

; CHECK-LABEL: @relative(
; CHECK-NEXT: %callee = call ptr @llvm.load.relative.i32(ptr %vtable, i32 4)
; CHECK-NEXT: ret ptr %callee
define ptr @relative(ptr %vtable) {
  %pair = call {ptr, i1} @llvm.type.checked.load.relative(ptr %vtable, i32 4, metadata !"A")
  %callee = extractvalue {ptr, i1} %pair, 0
  ret ptr %callee
}

; CHECK-LABEL: @merged(
; CHECK: [[FIRST:%.*]] = load ptr
; CHECK-NEXT: insertvalue { ptr, i1 } poison, ptr [[FIRST]], 0
; CHECK: %pair = select
; CHECK-NEXT: %callee = extractvalue { ptr, i1 } %pair, 0
define ptr @merged(ptr %vtable, i1 %which) {
  %first = call {ptr, i1} @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"A")
  %second = call {ptr, i1} @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"A")
  %pair = select i1 %which, {ptr, i1} %first, {ptr, i1} %second
  %callee = extractvalue {ptr, i1} %pair, 0
  ret ptr %callee
}
