; RUN: optpy -dse %s | FileCheck %s
; In each function a load may alias a store that looks unrelated to it.

@slot = global ptr null
@elsewhere = global i32 0

; CHECK-LABEL: define i32 @escapes_by_exchange(
; CHECK: store i32 1, ptr %a
define i32 @escapes_by_exchange() {
  %a = alloca i32
  atomicrmw xchg ptr @slot, ptr %a monotonic
  store i32 1, ptr %a
  %alias = load ptr, ptr @slot
  %seen = load i32, ptr %alias
  ret i32 %seen
}

; CHECK-LABEL: define i32 @escapes_by_compare_and_exchange(
; CHECK: store i32 1, ptr %a
define i32 @escapes_by_compare_and_exchange() {
  %a = alloca i32
  cmpxchg ptr @slot, ptr null, ptr %a monotonic monotonic
  store i32 1, ptr %a
  %alias = load ptr, ptr @slot
  %seen = load i32, ptr %alias
  ret i32 %seen
}

; An atomic exchange does not capture its address operand.
; CHECK-LABEL: define i32 @is_only_exchanged(
; CHECK-NOT: store
; CHECK: ret i32
define i32 @is_only_exchanged() {
  %a = alloca i32
  atomicrmw xchg ptr %a, i32 0 monotonic
  store i32 1, ptr %a
  %alias = load ptr, ptr @slot
  %seen = load i32, ptr %alias
  ret i32 %seen
}

; `%cell` and `%left` differ within an iteration, but `%left` is the previous one's `%cell`.
; CHECK-LABEL: define i32 @trails_by_one_iteration(
; CHECK: store i32 1, ptr %left
define i32 @trails_by_one_iteration() {
entry:
  %array = alloca [8 x i32]
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %previous = phi ptr [ @elsewhere, %entry ], [ %cell, %loop ]
  %cell = getelementptr i32, ptr %array, i64 %i
  %left = getelementptr i8, ptr %cell, i64 -4
  store i32 1, ptr %left
  %seen = load i32, ptr %previous
  store i32 2, ptr %left
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %seen
}
