; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-nonzero-index=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; An element does not alias another if its index cannot be the other's.

; REMARK: the index cannot have the value at which they overlap

; CHECK-LABEL: @odd(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
; OFF-LABEL: @odd(
; OFF: store i32 1, ptr %p
; OFF: store i32 2, ptr %p
; OFF: {{^[}]}}
define void @odd(ptr %p, i64 %n) {
  %i = or i64 %n, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; 4 * 2**62 is zero.
; CHECK-LABEL: @may_wrap(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @may_wrap(ptr %p, i64 %i) {
  %c = icmp ne i64 %i, 0
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @too_narrow_to_wrap(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @too_narrow_to_wrap(ptr %p, i32 %n) {
  %o = or i32 %n, 1
  %i = zext i32 %o to i64
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @stride_too_short(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @stride_too_short(ptr %p, i64 %n) {
  %i = or i64 %n, 1
  %q = getelementptr inbounds i16, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @access_too_wide(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @access_too_wide(ptr %p, i64 %n) {
  %i = or i64 %n, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i64, ptr %q
  store i32 2, ptr %p
  call void @keep64(i64 %v)
  ret void
}

; CHECK-LABEL: @tested(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @tested(ptr %p, i64 %i) {
  %c = icmp sgt i64 %i, 0
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @tested_for_less(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @tested_for_less(ptr %p, i64 %i) {
  %c = icmp sge i64 %i, 0
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @assumed(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @assumed(ptr %p, i64 %i) {
  %c = icmp ne i64 %i, 0
  call void @llvm.assume(i1 %c)
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @range(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @range(ptr %p, i64 range(i64 1, 9) %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @range_with_zero(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @range_with_zero(ptr %p, i64 range(i64 -1, 9) %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @successor(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @successor(ptr %p, i64 %n) {
  %i = add nuw i64 %n, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @successor_may_wrap(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @successor_may_wrap(ptr %p, i64 %n) {
  %i = add i64 %n, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @shifted_out(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @shifted_out(ptr %p, i64 %n) {
  %c = icmp ne i64 %n, 0
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %i = shl i64 %n, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @unequal_indices(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @unequal_indices(ptr %a, i64 %i, i64 %j) {
  %c = icmp ult i64 %i, %j
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p ; goes
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; CHECK-LABEL: @indices_may_be_equal(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @indices_may_be_equal(ptr %a, i64 %i, i64 %j) {
  %c = icmp ule i64 %i, %j
  br i1 %c, label %then, label %exit
exit:
  ret void
then:
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

; The test that guards the first store says nothing of the next iteration's index.
; CHECK-LABEL: @tested_in_another_iteration(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: {{^[}]}}
define void @tested_in_another_iteration(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %then ]
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %q
  %c = icmp ne i64 %i, 0
  br i1 %c, label %then, label %exit
then:
  store i32 1, ptr %p
  %next = add i64 %i, -1
  br label %loop
exit:
  store i32 2, ptr %p
  call void @keep(i32 %v)
  ret void
}

declare void @keep(i32)
declare void @keep64(i64)

; CHECK-LABEL: @choice(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @choice(ptr %p, i1 %c) {
  %i = select i1 %c, i64 1, i64 2
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @choice_of_zero(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @choice_of_zero(ptr %p, i1 %c) {
  %i = select i1 %c, i64 1, i64 0
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @counts_from_one(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @counts_from_one(ptr %p, i32 %wanted) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %p, i8 %i
  %v = load i32, ptr %q
  %next = add nsw i8 %i, 1
  %found = icmp sge i32 %v, %wanted
  br i1 %found, label %done, label %loop
done:
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @counts_from_zero(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @counts_from_zero(ptr %p, i32 %wanted) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %p, i8 %i
  %v = load i32, ptr %q
  %next = add nsw i8 %i, 1
  %found = icmp sge i32 %v, %wanted
  br i1 %found, label %done, label %loop
done:
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @counts_from_below(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @counts_from_below(ptr %p, i32 %wanted) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i8 [ -3, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %p, i8 %i
  %v = load i32, ptr %q
  %next = add nsw i8 %i, 1
  %found = icmp sge i32 %v, %wanted
  br i1 %found, label %done, label %loop
done:
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @counts_down(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @counts_down(ptr %p, i32 %wanted) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 3, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %p, i8 %i
  %v = load i32, ptr %q
  %next = add nsw i8 %i, -1
  %found = icmp sge i32 %v, %wanted
  br i1 %found, label %done, label %loop
done:
  store i32 2, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @counter_wraps(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
define i32 @counter_wraps(ptr %p, i32 %wanted) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %p, i8 %i
  %v = load i32, ptr %q
  %next = add i8 %i, 1
  %found = icmp sge i32 %v, %wanted
  br i1 %found, label %done, label %loop
done:
  store i32 2, ptr %p
  ret i32 %v
}
