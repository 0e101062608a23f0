; RUN: optpy -deadargelim %s | FileCheck %s
; CoroSplit finds the context of an async coroutine by its argument index, and requires a
; returned-continuation coroutine to return what its prototype does. A C++ coroutine has no such tie.

@descriptor = constant <{ i32, i32 }> <{ i32 0, i32 64 }>

declare ptr @prototype(ptr, i1)
declare ptr @allocate(i32)
declare void @deallocate(ptr)

define swiftcc void @async(ptr swiftasync %context) presplitcoroutine {
  %id = call token @llvm.coro.id.async(i32 64, i32 16, i32 0, ptr @descriptor)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  ret void
}

define internal ptr @retcon(ptr %buffer) {
  %id = call token @llvm.coro.id.retcon(i32 8, i32 4, ptr %buffer, ptr @prototype, ptr @allocate, ptr @deallocate)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  unreachable
}

define internal void @switched(i32 %unused) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  ret void
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call swiftcc void @async(ptr swiftasync %p)
; CHECK-NEXT: call ptr @retcon(ptr %p)
; CHECK-NEXT: call void @switched()
define void @main(ptr %p) {
  call swiftcc void @async(ptr swiftasync %p)
  call ptr @retcon(ptr %p)
  call void @switched(i32 1)
  ret void
}
