; RUN: optpy -passes=dse -S %s | FileCheck %s
; Only a whole allocation has a known start and size. An inbounds `%g + 8` cannot be the start of
; one, no access is larger than it, and a write of its size covers it.

@slot = global ptr null
@defined = global i32 0
@declared = external global i32
@weak = weak global i32 0
@of_defined = alias i32, ptr @defined
@of_weak = alias i32, ptr @weak

declare noalias ptr @with_header()
declare noalias ptr @at_least(i64) allocsize(0)
declare noalias ptr @exactly(i64) allocsize(0) allockind("alloc")

define i32 @noalias_result_may_be_interior() {
; CHECK-LABEL: @noalias_result_may_be_interior(
; CHECK: store i32 7
  %s = call ptr @with_header()
  %header = getelementptr inbounds i8, ptr %s, i64 -8
  store ptr %header, ptr @slot
  store i32 7, ptr %s
  %g = load ptr, ptr @slot
  %text = getelementptr inbounds i8, ptr %g, i64 8
  %v = load i32, ptr %text
  store i32 1, ptr %s
  ret i32 %v
}

define i32 @allocation_starts_at_result() {
; CHECK-LABEL: @allocation_starts_at_result(
; CHECK-NOT: store i32 7
; CHECK: ret i32
  %s = call ptr @exactly(i64 16)
  store ptr %s, ptr @slot
  store i32 7, ptr %s
  %g = load ptr, ptr @slot
  %text = getelementptr inbounds i8, ptr %g, i64 8
  %v = load i32, ptr %text
  store i32 1, ptr %s
  ret i32 %v
}

define i32 @only_own_definition_is_a_start(ptr %g) {
; CHECK-LABEL: @only_own_definition_is_a_start(
; CHECK-NEXT: store i32 7, ptr @declared
; CHECK-NEXT: store i32 7, ptr @weak
; CHECK-NEXT: getelementptr
  store i32 7, ptr @declared
  store i32 7, ptr @weak
  store i32 7, ptr @defined
  %text = getelementptr inbounds i8, ptr %g, i64 8
  %v = load i32, ptr %text
  store i32 1, ptr @declared
  store i32 1, ptr @weak
  store i32 1, ptr @defined
  ret i32 %v
}

define ptr @allocsize_leaves_room_for_a_header() {
; CHECK-LABEL: @allocsize_leaves_room_for_a_header(
; CHECK: store i32 7
  %s = call ptr @at_least(i64 8)
  %header = getelementptr inbounds i8, ptr %s, i64 -8
  store i32 7, ptr %header
  store i64 0, ptr %s
  ret ptr %s
}

define i64 @allocsize_is_a_lower_bound() {
; CHECK-LABEL: @allocsize_is_a_lower_bound(
; CHECK: store i32 7
  %s = call ptr @at_least(i64 4)
  store ptr %s, ptr @slot
  store i32 7, ptr %s
  %g = load ptr, ptr @slot
  %v = load i64, ptr %g
  store i32 1, ptr %s
  ret i64 %v
}

define ptr @write_of_whole_allocation(i64 %i) {
; CHECK-LABEL: @write_of_whole_allocation(
; CHECK-NOT: store i8 7
; CHECK: ret ptr
  %s = call ptr @exactly(i64 8)
  %byte = getelementptr inbounds i8, ptr %s, i64 %i
  store i8 7, ptr %byte
  store i64 0, ptr %s
  ret ptr %s
}

; If another module defines @weak, @of_weak still names the variable of this one.
define void @alias_of_replaceable_variable() {
; CHECK-LABEL: @alias_of_replaceable_variable(
; CHECK-NEXT: store i32 7, ptr @of_weak
; CHECK-NEXT: store i32 1, ptr @weak
  store i32 7, ptr @of_weak
  store i32 7, ptr @of_defined
  store i32 1, ptr @weak
  store i32 1, ptr @defined
  ret void
}
