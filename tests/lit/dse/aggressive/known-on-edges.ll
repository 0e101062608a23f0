; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-known-on-edges=9999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; A store goes if every path to it has put, or found, the same value there.

; REMARK: the value is there on every path

; CHECK-LABEL: @store_or_test(
; CHECK: store i32 7, ptr %p
; CHECK-NOT: store i32 7, ptr %p
; CHECK: {{^[}]}}
; OFF-LABEL: @store_or_test(
; OFF: store i32 7, ptr %p
; OFF: store i32 7, ptr %p
; OFF: {{^[}]}}
define void @store_or_test(ptr %p, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  br i1 %b, label %join, label %exit
right:
  %v = load i32, ptr %p
  %c = icmp ne i32 %v, 7
  br i1 %c, label %exit, label %join
join:
  store i32 7, ptr %p ; goes
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @phi_of_values(
; CHECK: store i32 1, ptr %p
; CHECK-NOT: store i32 %m, ptr %p
; CHECK: {{^[}]}}
define void @phi_of_values(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 1, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  %v = load i32, ptr %p
  br label %join
join:
  %m = phi i32 [ 1, %left ], [ %v, %right ]
  store i32 %m, ptr %p ; goes
  ret void
}

; CHECK-LABEL: @phi_the_wrong_way(
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %p
; CHECK: store i32 %m, ptr %p
; CHECK: {{^[}]}}
define void @phi_the_wrong_way(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 1, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  store i32 2, ptr %p
  call void @look(ptr %p)
  br label %join
join:
  %m = phi i32 [ 2, %left ], [ 1, %right ]
  store i32 %m, ptr %p
  ret void
}

; CHECK-LABEL: @phi_of_addresses(
; CHECK-NOT: store i32 %m, ptr %a
; CHECK: {{^[}]}}
define void @phi_of_addresses(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  %v = load i32, ptr %p
  br label %join
right:
  %w = load i32, ptr %q
  br label %join
join:
  %m = phi i32 [ %v, %left ], [ %w, %right ]
  %a = phi ptr [ %p, %left ], [ %q, %right ]
  store i32 %m, ptr %a ; goes
  ret void
}

; CHECK-LABEL: @phi_of_other_addresses(
; CHECK: store i32 %m, ptr %a
; CHECK: {{^[}]}}
define void @phi_of_other_addresses(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  %v = load i32, ptr %p
  br label %join
right:
  %w = load i32, ptr %q
  br label %join
join:
  %m = phi i32 [ %v, %left ], [ %w, %right ]
  %a = phi ptr [ %q, %left ], [ %p, %right ]
  store i32 %m, ptr %a
  ret void
}

; CHECK-LABEL: @one_edge_only(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @one_edge_only(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  call void @look(ptr %p)
  br label %join
join:
  store i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @changed_on_one_edge(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: store i32 1, ptr %q
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @changed_on_one_edge(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  store i32 7, ptr %p
  call void @look(ptr %p)
  store i32 1, ptr %q
  br label %join
join:
  store i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @synchronized_on_one_edge(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @synchronized_on_one_edge(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  store i32 7, ptr %p
  call void @look(ptr %p)
  fence acquire
  br label %join
join:
  store i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: store volatile i32 7, ptr %p
; CHECK: {{^[}]}}
define void @volatile(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
join:
  store volatile i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: store atomic i32 7, ptr %p
; CHECK: {{^[}]}}
define void @atomic(ptr %p, ptr %q, i1 %b) {
  br i1 %b, label %left, label %right
left:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
right:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %join
join:
  store atomic i32 7, ptr %p unordered, align 4
  ret void
}

; CHECK-LABEL: @integers(
; CHECK-NOT: store i32 %x, ptr %p
; CHECK: {{^[}]}}
define void @integers(ptr %p, i32 %x, i1 %b) {
  %v = load i32, ptr %p
  %c = icmp eq i32 %v, %x
  br i1 %c, label %equal, label %exit
equal:
  br label %later
later:
  store i32 %x, ptr %p ; goes
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @unequal(
; CHECK: store i32 %x, ptr %p
; CHECK: {{^[}]}}
define void @unequal(ptr %p, i32 %x, i1 %b) {
  %v = load i32, ptr %p
  %c = icmp ne i32 %v, %x
  br i1 %c, label %equal, label %exit
equal:
  br label %later
later:
  store i32 %x, ptr %p
  br label %exit
exit:
  ret void
}

; Equal pointers may differ in provenance.
; CHECK-LABEL: @pointers(
; CHECK: store ptr %x, ptr %p
; CHECK: {{^[}]}}
define void @pointers(ptr %p, ptr %x, i1 %b) {
  %v = load ptr, ptr %p
  %c = icmp eq ptr %v, %x
  br i1 %c, label %equal, label %exit
equal:
  br label %later
later:
  store ptr %x, ptr %p
  br label %exit
exit:
  ret void
}

; Memory may hold -0.0.
; CHECK-LABEL: @floats(
; CHECK: store float 0.000000e+00, ptr %p
; CHECK: {{^[}]}}
define void @floats(ptr %p, float %x, i1 %b) {
  %v = load float, ptr %p
  %c = fcmp oeq float %v, 0.000000e+00
  br i1 %c, label %equal, label %exit
equal:
  br label %later
later:
  store float 0.000000e+00, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @both(
; CHECK-NOT: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @both(ptr %p, i32 %x, i1 %b) {
  %v = load i32, ptr %p
  %c = icmp eq i32 %v, 7
  %d = select i1 %b, i1 %c, i1 false
  br i1 %d, label %equal, label %exit
equal:
  br label %later
later:
  store i32 7, ptr %p ; goes
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @either(
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @either(ptr %p, i32 %x, i1 %b) {
  %v = load i32, ptr %p
  %c = icmp eq i32 %v, 7
  %d = or i1 %b, %c
  br i1 %d, label %equal, label %exit
equal:
  br label %later
later:
  store i32 7, ptr %p
  br label %exit
exit:
  ret void
}

; Uninitialized memory may pass a frozen test.
; CHECK-LABEL: @frozen(
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @frozen(ptr %p, i32 %x, i1 %b) {
  %v = load i32, ptr %p
  %c = icmp eq i32 %v, 7
  %d = freeze i1 %c
  br i1 %d, label %equal, label %exit
equal:
  br label %later
later:
  store i32 7, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @switch(
; CHECK-NOT: store i32 1, ptr %p
; CHECK: store i32 3, ptr %p
; CHECK: store i32 4, ptr %p
; CHECK: {{^[}]}}
define void @switch(ptr %p) {
  %v = load i32, ptr %p
  switch i32 %v, label %default [ i32 1, label %one i32 2, label %two i32 3, label %two i32 4, label %default ]
one:
  store i32 1, ptr %p ; goes
  ret void
two:
  store i32 3, ptr %p
  ret void
default:
  store i32 4, ptr %p
  ret void
}

; CHECK-LABEL: @carried_round_a_loop(
; CHECK: store i32 %next, ptr %p
; CHECK-NOT: store i32 %next, ptr %p
; CHECK: {{^[}]}}
define void @carried_round_a_loop(ptr %p) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %v = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = add i32 %v, 1
  store i32 %next, ptr %p
  call void @look(ptr %p)
  %c = icmp ult i32 %next, 9
  br i1 %c, label %loop, label %exit
exit:
  store i32 %next, ptr %p, align 2 ; goes
  ret void
}

; Memory holds the %v of the iteration before.
; CHECK-LABEL: @value_of_another_iteration(
; CHECK: store i32 0, ptr %p
; CHECK: store i32 %v, ptr %p
; CHECK: {{^[}]}}
define void @value_of_another_iteration(ptr %p) {
entry:
  store i32 0, ptr %p
  call void @look(ptr %p)
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %v, ptr %p
  call void @look(ptr %p)
  %next = add i32 %v, 1
  br label %loop
}

; CHECK-LABEL: @address_of_another_iteration(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %a
; CHECK: {{^[}]}}
define void @address_of_another_iteration(ptr %p) {
entry:
  store i32 7, ptr %p
  call void @look(ptr %p)
  br label %loop
loop:
  %a = phi ptr [ %p, %entry ], [ %next, %loop ]
  store i32 7, ptr %a
  %next = getelementptr i32, ptr %a, i64 1
  br label %loop
}

; CHECK-LABEL: @new_lifetime(
; CHECK: store i32 7, ptr %p
; CHECK: store i32 7, ptr %p
; CHECK: {{^[}]}}
define void @new_lifetime() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 7, ptr %p
  call void @look(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 7, ptr %p
  call void @look(ptr %p)
  ret void
}

declare void @look(ptr) memory(read)

; A pointer that equals null may still lead back to its object, which the null in memory does not.
; CHECK-LABEL: @equals_null(
; CHECK: store ptr %q, ptr %p
; CHECK: {{^[}]}}
define void @equals_null(ptr %p, ptr %object, i64 %n) {
  store ptr null, ptr %p
  %q = getelementptr i8, ptr %object, i64 %n
  %c = icmp eq ptr %q, null
  br i1 %c, label %equal, label %exit
equal:
  store ptr %q, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @null_over_what_equals_it(
; CHECK-NOT: store ptr null
; CHECK: {{^[}]}}
define void @null_over_what_equals_it(ptr %p, ptr %q) {
  store ptr %q, ptr %p
  %c = icmp eq ptr %q, null
  br i1 %c, label %equal, label %exit
equal:
  store ptr null, ptr %p
  br label %exit
exit:
  ret void
}
