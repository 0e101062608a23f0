; RUN: optpy -dse %s | FileCheck %s
; Only what runs after an object's earliest escape can reach it.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare i32 @_setjmp(ptr) returns_twice


; CHECK-LABEL: @call_before_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @call_before_escape() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @unknown()
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret void
}

; CHECK-LABEL: @call_after_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @use
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @call_after_escape() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 0, ptr %a
  call void @unknown()
  ret void
}

; CHECK-LABEL: @pointer_loaded_before_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: %p = load ptr, ptr %slot
; CHECK-NEXT: call void @use
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @pointer_loaded_before_escape(ptr %slot) {
  %a = alloca i32
  %p = load ptr, ptr %slot
  call void @use(ptr %a)
  store i32 0, ptr %a
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @pointer_loaded_after_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @use
; CHECK-NEXT: %p = load ptr, ptr %slot
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @pointer_loaded_after_escape(ptr %slot) {
  %a = alloca i32
  call void @use(ptr %a)
  %p = load ptr, ptr %slot
  store i32 0, ptr %a
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @escape_in_the_turn_before(
; CHECK: entry:
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: call void @use
; CHECK-NEXT: br i1 %c, label %loop, label %done
; CHECK: done:
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @escape_in_the_turn_before(i1 %c) {
entry:
  %a = alloca i32
  br label %loop
loop:
  store i32 0, ptr %a
  call void @unknown()
  store i32 1, ptr %a
  call void @use(ptr %a)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @unreachable_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret void
; CHECK: never:
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @unreachable_escape() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @unknown()
  ret void
never:
  call void @use(ptr %a)
  ret void
}

; CHECK-LABEL: @read_without_capture(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: call void @look
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @read_without_capture() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @look(ptr %a)
  ret void
}

; The callee may save the pointer and read through the saved copy.

; CHECK-LABEL: @the_call_itself(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @the_call_itself() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @use(ptr writeonly %a)
  ret void
}

; CHECK-LABEL: @escape_is_erased(
; CHECK-NEXT: store i64 0, ptr %p
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @escape_is_erased(ptr %p) {
  %a = alloca i32
  %n = ptrtoint ptr %a to i64
  store i64 %n, ptr %p
  store i64 0, ptr %p
  store i32 0, ptr %a
  call void @unknown()
  ret void
}

; CHECK-LABEL: @heap_after_longjmp(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: %again = call i32 @_setjmp
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @heap_after_longjmp(ptr %buffer) {
  %p = call ptr @malloc(i64 4)
  %again = call i32 @_setjmp(ptr %buffer)
  %v = load i32, ptr %p
  store i32 1, ptr %p
  call void @unknown()
  ret i32 %v
}
