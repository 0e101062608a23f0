; RUN: optpy -passes=dse -S %s | FileCheck %s
; Where null is an address, %q may be null. The attribute that says so has two spellings.

define i8 @valid(ptr %q) null_pointer_is_valid {
; CHECK-LABEL: @valid(
; CHECK-NEXT: store i8 1
  store i8 1, ptr %q
  %v = load i8, ptr null
  store i8 2, ptr %q
  ret i8 %v
}

define i8 @old_spelling(ptr %q) "null-pointer-is-valid"="true" {
; CHECK-LABEL: @old_spelling(
; CHECK-NEXT: store i8 1
  store i8 1, ptr %q
  %v = load i8, ptr null
  store i8 2, ptr %q
  ret i8 %v
}

define i8 @invalid(ptr %q) nounwind {
; CHECK-LABEL: @invalid(
; CHECK-NEXT: load
  store i8 1, ptr %q
  %v = load i8, ptr null
  store i8 2, ptr %q
  ret i8 %v
}
