; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-across-calls=999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes=dse %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; Each store of 77 is dead, which only the body of a callee shows.

; OFF-COUNT-16: store i32 77
; REMARK: the body of {{.*}}fill{{.*}} does not need {{.*}}store

@g = global i32 0
@h = global i32 0
@slot = global ptr null

declare void @unknown()
declare void @use(ptr)
declare void @throws() memory(none) willreturn
declare i32 @personality(...)

define void @fill(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @filled(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @filled(ptr %p) {
  store i32 77, ptr %p
  call void @fill(ptr %p)
  ret void
}

define void @fill_second(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 4
  call void @fill(ptr %p)
  ret void
}

; The offsets of a chain of calls add up.
; CHECK-LABEL: @nested(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @nested(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 4
  store i32 77, ptr %p
  call void @fill_second(ptr %s)
  ret void
}

define void @fill_then_publish(ptr %p) {
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @escapes_once_filled(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @escapes_once_filled() {
  %p = alloca i64
  store i32 77, ptr %p
  call void @fill_then_publish(ptr %p)
  ret void
}

define void @fill_in_both(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  ret void
b:
  store i64 2, ptr %p
  ret void
}

; CHECK-LABEL: @every_path(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @every_path(ptr %p, i1 %c) {
  store i32 77, ptr %p
  call void @fill_in_both(ptr %p, i1 %c)
  ret void
}

define i32 @second(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @other_field(
; CHECK-NOT: store i32 77
; CHECK: ret 
define i32 @other_field() {
  %p = alloca i64
  store i32 77, ptr %p
  %v = call i32 @second(ptr %p)
  ret i32 %v
}

define i32 @get_h() {
  %v = load i32, ptr @h
  ret i32 %v
}

; CHECK-LABEL: @other_global(
; CHECK-NOT: store i32 77
; CHECK: ret 
define i32 @other_global() {
  store i32 77, ptr @g
  %v = call i32 @get_h()
  store i32 1, ptr @g
  ret i32 %v
}

define void @set_g() {
  store i32 1, ptr @g
  ret void
}

; CHECK-LABEL: @global_filled(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @global_filled() {
  store i32 77, ptr @g
  call void @set_g()
  ret void
}

; @fill does not capture the slot, so @unknown cannot read it.
; CHECK-LABEL: @not_captured(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @not_captured() {
  %p = alloca i64
  call void @fill(ptr %p)
  store i32 77, ptr %p
  call void @unknown()
  ret void
}

define ptr @field(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 4
  ret ptr %p
}

; CHECK-LABEL: @through_result(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @through_result() {
  %s = alloca i64
  %p = call ptr @field(ptr %s)
  store i32 77, ptr %p
  call void @unknown()
  ret void
}

define void @throw_or_fill(ptr %p) {
  call void @throws()
  store i32 1, ptr %p
  ret void
}

; The landing pad does not read the slot.
; CHECK-LABEL: @invoked(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @invoked() personality ptr @personality {
  %p = alloca i64
  store i32 77, ptr %p
  invoke void @throw_or_fill(ptr %p) to label %ok unwind label %pad
ok:
  call void @use(ptr %p)
  ret void
pad:
  %e = landingpad ptr cleanup
  resume ptr %e
}

define void @count_down(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %again, label %done
again:
  call void @count_down(ptr %p, i1 false)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @recursive(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @recursive(i1 %c) {
  %p = alloca i64
  store i32 77, ptr %p
  call void @count_down(ptr %p, i1 %c)
  ret void
}

; The value is still there after a call that writes elsewhere.
; CHECK-LABEL: @still_there(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @still_there() {
  %v = load i32, ptr @h
  %c = icmp eq i32 %v, 77
  call void @set_g()
  br i1 %c, label %same, label %done
same:
  store i32 77, ptr @h
  br label %done
done:
  ret void
}

; A call that only writes dead bytes goes too.
; CHECK-LABEL: @dead_call(
; CHECK-NEXT: ret void
define void @dead_call() {
  %p = alloca i64
  store i32 77, ptr %p
  call void @fill(ptr %p)
  ret void
}

define void @fill_result(ptr dead_on_unwind writable initializes((0, 4)) %p) {
  store i32 1, ptr %p
  ret void
}

; The attributes imply no write of these bytes, since the callee does not unwind.
; CHECK-LABEL: @past_implied_writes(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @past_implied_writes(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 4
  %v = load i32, ptr %p
  %c = icmp eq i32 %v, 77
  call void @fill_result(ptr %s)
  br i1 %c, label %same, label %done
same:
  store i32 77, ptr %p
  br label %done
done:
  ret void
}

define void @loop_then_fill(ptr %p, i2 %n) {
  br label %loop
loop:
  switch i2 %n, label %never [ i2 0, label %loop  i2 1, label %done ]
never:
  unreachable
done:
  store i32 1, ptr %p
  ret void
}

; This loop has a way out besides `unreachable`.
; CHECK-LABEL: @loop_that_may_end(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @loop_that_may_end(ptr %p, i2 %n) {
  store i32 77, ptr %p
  call void @loop_then_fill(ptr %p, i2 %n)
  ret void
}

define void @fill_convergent(ptr %p) convergent {
  store i32 1, ptr %p
  ret void
}

define void @forward_convergent(ptr %p) convergent {
  call void @fill_convergent(ptr %p)
  ret void
}

; GPU front ends mark every function `convergent`. These bodies do nothing that is.
; CHECK-LABEL: @convergent_in_name_only(
; CHECK-NEXT: ret void
define void @convergent_in_name_only() convergent {
  %p = alloca i64
  store i32 77, ptr %p
  call void @forward_convergent(ptr %p)
  ret void
}
