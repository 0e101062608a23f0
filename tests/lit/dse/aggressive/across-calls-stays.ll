; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; Each store of 77 may be observed, and stays.

@g = global i32 0
@h = global i32 0
@slot = global ptr null

declare void @unknown()
declare void @use(ptr)
declare void @throws() memory(none) willreturn
declare i32 @personality(...)
declare i32 @__C_specific_handler(...)
declare i1 @setjmp(ptr) returns_twice

define weak void @weak_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; Another definition may run.
; CHECK-LABEL: @weak(
; CHECK: store i32 77
define void @weak(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @weak_callee(ptr %p)
  ret void
}

define weak_odr void @weak_odr_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @weak_odr(
; CHECK: store i32 77
define void @weak_odr(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @weak_odr_callee(ptr %p)
  ret void
}

define linkonce_odr void @linkonce_odr_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @linkonce_odr(
; CHECK: store i32 77
define void @linkonce_odr(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @linkonce_odr_callee(ptr %p)
  ret void
}

define available_externally void @available_externally_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @available_externally(
; CHECK: store i32 77
define void @available_externally(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @available_externally_callee(ptr %p)
  ret void
}

define void @naked_callee(ptr %p) naked {
  call void asm sideeffect "ret", ""() nounwind willreturn memory(none)
  unreachable
}

; CHECK-LABEL: @naked(
; CHECK: store i32 77
define void @naked(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @naked_callee(ptr %p)
  store i32 2, ptr %p
  ret void
}

define void @coroutine_callee(ptr %p) presplitcoroutine {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @coroutine(
; CHECK: store i32 77
define void @coroutine(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @coroutine_callee(ptr %p)
  ret void
}

define void @prologue_callee(ptr %p) prologue i8 -112 {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @prologue(
; CHECK: store i32 77
define void @prologue(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @prologue_callee(ptr %p)
  ret void
}

define void @variadic_callee(ptr %p, ...) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @variadic(
; CHECK: store i32 77
define void @variadic(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void (ptr, ...) @variadic_callee(ptr %p, ptr %p)
  ret void
}

define void @other_type_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @other_type(
; CHECK: store i32 77
define void @other_type(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @other_type_callee(ptr %p, i32 0)
  ret void
}

define void @bundle_callee(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; A deoptimization may read any memory.
; CHECK-LABEL: @bundle(
; CHECK: store i32 77
define void @bundle(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @bundle_callee(ptr %p) [ "deopt"() ]
  ret void
}

define void @copied_callee(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}

; The callee fills its own copy.
; CHECK-LABEL: @copied(
; CHECK: store i32 77
define void @copied(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @copied_callee(ptr byval(i32) %p)
  ret void
}

define void @copy_is_read_callee(ptr byval(i32) %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  ret void
}

; CHECK-LABEL: @copy_is_read(
; CHECK: store i32 77
define void @copy_is_read(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @copy_is_read_callee(ptr byval(i32) %p)
  store i32 2, ptr %p
  ret void
}

define void @read_first_callee(ptr %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @read_first(
; CHECK: store i32 77
define void @read_first(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @read_first_callee(ptr %p)
  ret void
}

define void @one_path_callee(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  ret void
}

; CHECK-LABEL: @one_path(
; CHECK: store i32 77
define void @one_path(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @one_path_callee(ptr %p, i1 %c)
  ret void
}

define void @second_entry_callee(ptr %p, i1 %c) {
  br i1 %c, label %w, label %b
w:
  store i32 1, ptr %p
  br label %a
a:
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  br i1 %c, label %b, label %done
b:
  br label %a
done:
  store i32 1, ptr %p
  ret void
}

; The cycle can be entered past the store.
; CHECK-LABEL: @second_entry(
; CHECK: store i32 77
define void @second_entry(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @second_entry_callee(ptr %p, i1 %c)
  ret void
}

define void @part_callee(ptr %p) {
  store i16 1, ptr %p
  ret void
}

; CHECK-LABEL: @part(
; CHECK: store i32 77
define void @part(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @part_callee(ptr %p)
  ret void
}

define void @one_bit_callee(ptr %p) {
  store i25 1, ptr %p
  ret void
}

; CHECK-LABEL: @one_bit(
; CHECK: store i32 77
define void @one_bit(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @one_bit_callee(ptr %p)
  ret void
}

define void @undefined_callee(ptr %p) {
  store i32 undef, ptr %p
  ret void
}

; CHECK-LABEL: @undefined(
; CHECK: store i32 77
define void @undefined(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @undefined_callee(ptr %p)
  ret void
}

define void @volatile_callee(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: store i32 77
define void @volatile(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @volatile_callee(ptr %p)
  ret void
}

define void @atomic_callee(ptr %p) {
  store atomic i32 1, ptr %p release, align 4
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK: store i32 77
define void @atomic(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @atomic_callee(ptr %p)
  ret void
}

define void @fence_callee(ptr %p) {
  fence release
  ret void
}

; Another thread may read between the two stores.
; CHECK-LABEL: @fence(
; CHECK: store i32 77
define void @fence(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @fence_callee(ptr %p)
  store i32 2, ptr %p
  ret void
}

define void @aliased_callee(ptr %p, ptr %q) {
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}

; %q may be %p.
; CHECK-LABEL: @aliased(
; CHECK: store i32 77
define void @aliased(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @aliased_callee(ptr %p, ptr %q)
  ret void
}

define void @global_callee(ptr %p) {
  %v = load i32, ptr @g
  store i32 %v, ptr %p
  ret void
}

; %p may be @g.
; CHECK-LABEL: @global(
; CHECK: store i32 77
define void @global(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @global_callee(ptr %p)
  ret void
}

define void @global_and_attribute_callee(ptr initializes((0, 4)) %p) {
  %v = load i32, ptr @g
  store i32 %v, ptr %p
  ret void
}

; CHECK-LABEL: @global_and_attribute(
; CHECK: store i32 77
define void @global_and_attribute(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @global_and_attribute_callee(ptr %p)
  ret void
}

define void @loaded_callee(ptr %p) {
  %q = load ptr, ptr @slot
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}

; @slot may hold %p.
; CHECK-LABEL: @loaded(
; CHECK: store i32 77
define void @loaded(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @loaded_callee(ptr %p)
  ret void
}

define void @reloaded_callee(ptr captures(none) %p) nosync memory(argmem: readwrite) {
  %t = alloca ptr
  store ptr %p, ptr %t
  %q = load ptr, ptr %t
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}

; The attribute counts the copy as the argument.
; CHECK-LABEL: @reloaded(
; CHECK: store i32 77
define void @reloaded(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @reloaded_callee(ptr %p)
  ret void
}

define void @unwinds_callee(ptr %p) {
  call void @throws()
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @unwinds(
; CHECK: store i32 77
define void @unwinds(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @unwinds_callee(ptr %p)
  ret void
}

define void @traps_callee(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @llvm.trap()
  unreachable
b:
  store i32 1, ptr %p
  ret void
}

; A signal handler may look.
; CHECK-LABEL: @traps(
; CHECK: store i32 77
define void @traps(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @traps_callee(ptr %p, i1 %c)
  ret void
}

define void @endless_callee(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %a
b:
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @endless(
; CHECK: store i32 77
define void @endless(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @endless_callee(ptr %p, i1 %c)
  ret void
}

define void @moves_callee(ptr %p) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @moves(
; CHECK: store i32 77
define void @moves(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @moves_callee(ptr %p)
  ret void
}

define void @before_callee(ptr %e) {
  %p = getelementptr i8, ptr %e, i64 -4
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  ret void
}

; CHECK-LABEL: @before(
; CHECK: store i32 77
define void @before(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  %e = getelementptr i8, ptr %p, i64 4
  call void @before_callee(ptr %e)
  store i32 2, ptr %p
  ret void
}

define void @cycle_callee(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @cycle_callee(ptr %p, i1 false)
  store i32 1, ptr %p
  ret void
b:
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @cycle(
; CHECK: store i32 77
define void @cycle(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @cycle_callee(ptr %p, i1 %c)
  ret void
}

define void @marked_callee(ptr "liveoncall" %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @marked(
; CHECK: store i32 77
define void @marked(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @marked_callee(ptr %p)
  ret void
}

define void @leads_to_mark_callee(ptr %p) {
  call void @marked_callee(ptr null)
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @leads_to_mark(
; CHECK: store i32 77
define void @leads_to_mark(ptr %p, ptr %q, i1 %c) {
  store i32 77, ptr %p
  call void @leads_to_mark_callee(ptr %p)
  ret void
}

define void @fill(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @marked_call(
; CHECK: store i32 77
define void @marked_call(ptr %p) {
  store i32 77, ptr %p
  call void @fill(ptr "liveoncall" %p)
  ret void
}

define void @promises(ptr initializes((0, 4)) %p) {
  store i32 1, ptr %p
  ret void
}

; The handler sees the slot if the callee faults.
; CHECK-LABEL: @faults(
; CHECK: store i32 77
define void @faults() personality ptr @__C_specific_handler {
  %p = alloca i64
  store i32 77, ptr %p
  invoke void @promises(ptr %p) to label %ok unwind label %pad
pad:
  %s = catchswitch within none [label %catch] unwind to caller
catch:
  %c = catchpad within %s [ptr null]
  catchret from %c to label %ok
ok:
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @pad_reads(
; CHECK: store i32 77
define void @pad_reads() personality ptr @personality {
  %p = alloca i64
  store i32 77, ptr %p
  invoke void @unwinds_callee(ptr %p) to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad ptr cleanup
  call void @use(ptr %p)
  resume ptr %e
}

define void @publish_then_fill(ptr %p) {
  call void @use(ptr %p)
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @escapes_first(
; CHECK: store i32 77
define void @escapes_first() {
  %p = alloca i64
  store i32 77, ptr %p
  call void @publish_then_fill(ptr %p)
  ret void
}

define void @look_then_fill(ptr %p) {
  call void @unknown()
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @escaped_before(
; CHECK: store i32 77
define void @escaped_before() {
  %p = alloca i64
  call void @use(ptr %p)
  store i32 77, ptr %p
  call void @look_then_fill(ptr %p)
  ret void
}

; @unknown may `longjmp` to a caller.
; CHECK-LABEL: @jumps_out(
; CHECK: store i32 77
define void @jumps_out(ptr noalias dead_on_return %r, ptr noalias %p) {
  store i32 77, ptr %p
  call void @look_then_fill(ptr %p) nounwind
  ret void
}

; CHECK-LABEL: @returns_twice(
; CHECK: store i32 77
define void @returns_twice() {
  %p = alloca i64
  %c = call i1 @setjmp(ptr null)
  br i1 %c, label %again, label %first
first:
  store i32 77, ptr %p
  call void @look_then_fill(ptr %p)
  ret void
again:
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  ret void
}

define void @keep(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}

; CHECK-LABEL: @captured(
; CHECK: store i32 77
define void @captured() {
  %p = alloca i64
  call void @keep(ptr %p)
  store i32 77, ptr %p
  call void @unknown()
  ret void
}

define ptr @either(ptr %p, i1 %c) {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}

; CHECK-LABEL: @returned(
; CHECK: store i32 77
define void @returned(i1 %c) {
  %p = alloca i64
  %r = call ptr @either(ptr %p, i1 %c)
  store i32 77, ptr %p
  call void @use(ptr %r)
  ret void
}

define i32 @at_eight(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 8
  %v = load i32, ptr %p
  ret i32 %v
}

; %s may point 8 bytes before @g, since the offset is not `inbounds`.
; CHECK-LABEL: @out_of_bounds(
; CHECK: store i32 77
define i32 @out_of_bounds(ptr %s) {
  store i32 77, ptr @g
  %v = call i32 @at_eight(ptr %s)
  store i32 1, ptr @g
  ret i32 %v
}

define void @fill_or_catch(ptr %p) personality ptr @personality {
  invoke void @unwinds_callee(ptr %p) to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad ptr catch ptr null
  ret void
}

; CHECK-LABEL: @caught(
; CHECK: store i32 77
define void @caught(ptr %p) {
  store i32 77, ptr %p
  call void @fill_or_catch(ptr %p)
  ret void
}

define i32 @read_slot() {
  %q = load ptr, ptr @slot
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: @read_through_slot(
; CHECK: store i32 77
define i32 @read_through_slot() {
  %p = alloca i64
  store ptr %p, ptr @slot
  store i32 77, ptr %p
  %v = call i32 @read_slot()
  ret i32 %v
}

define void @exit_or_fill(ptr %e, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %p = getelementptr i8, ptr %e, i64 8
  %v = load i32, ptr %p
  store i32 %v, ptr @h
  call void @unknown()
  unreachable
b:
  store i64 0, ptr %e
  ret void
}

; The write is as large as the slot, but is never reached.
; CHECK-LABEL: @too_large(
; CHECK: store i32 77
define void @too_large() {
  %p = alloca i64
  store i32 77, ptr %p
  %e = getelementptr i8, ptr %p, i64 -8
  call void @exit_or_fill(ptr %e, i1 true)
  ret void
}

define void @spin(ptr %p, i1 %c) {
  br label %a
a:
  store i32 1, ptr %p
  br i1 %c, label %a, label %b
b:
  ret void
}

; The call may never return.
; CHECK-LABEL: @may_hang(
; CHECK: call void @spin
define void @may_hang(i1 %c) {
  %p = alloca i64
  call void @spin(ptr %p, i1 %c)
  ret void
}

define { ptr, i64 } @slice_of(ptr readnone captures(ret: address, provenance) %p) {
  %slice = insertvalue { ptr, i64 } poison, ptr %p, 0
  ret { ptr, i64 } %slice
}

define i32 @read_slice_then_fill(ptr %p) {
  %slice = call { ptr, i64 } @slice_of(ptr %p)
  %copy = extractvalue { ptr, i64 } %slice, 0
  %v = load i32, ptr %copy
  store i32 1, ptr %p
  ret i32 %v
}

; The callee reads through a copy of the pointer that came back in an aggregate.
; CHECK-LABEL: @returned_in_aggregate(
; CHECK: store i32 77
define i32 @returned_in_aggregate() {
  %a = alloca i32
  store i32 77, ptr %a
  %v = call i32 @read_slice_then_fill(ptr %a)
  ret i32 %v
}

define void @save_call_site(ptr %p) noinline {
  %site = call ptr @llvm.returnaddress(i32 0)
  store ptr %site, ptr %p
  ret void
}

; The second call does not repeat the first.
; CHECK-LABEL: @two_call_sites(
; CHECK: call void @save_call_site
; CHECK: call void @save_call_site
define ptr @two_call_sites(ptr %p) {
  call void @save_call_site(ptr %p)
  %first = load ptr, ptr %p
  call void @save_call_site(ptr %p)
  ret ptr %first
}

define void @save_call_site_from_frame(ptr %p) noinline {
  %slot = call ptr @llvm.addressofreturnaddress.p0()
  %site = load i64, ptr %slot
  store i64 %site, ptr %p
  ret void
}

; CHECK-LABEL: @two_call_sites_from_frame(
; CHECK: call void @save_call_site_from_frame
; CHECK: call void @save_call_site_from_frame
define i1 @two_call_sites_from_frame() {
  %p = alloca i64
  call void @save_call_site_from_frame(ptr %p)
  %first = load i64, ptr %p
  call void @save_call_site_from_frame(ptr %p)
  %second = load i64, ptr %p
  %same = icmp eq i64 %first, %second
  ret i1 %same
}

declare i32 @active_threads() convergent nounwind willreturn memory(none)

define void @save_active_threads(ptr %p) convergent {
  %threads = call i32 @active_threads()
  store i32 %threads, ptr %p
  ret void
}

; Fewer threads make the second call.
; CHECK-LABEL: @two_sets_of_threads(
; CHECK: call void @save_active_threads
; CHECK: call void @save_active_threads
define void @two_sets_of_threads(ptr %p, i1 %c) convergent {
  call void @save_active_threads(ptr %p)
  br i1 %c, label %some, label %all
some:
  call void @save_active_threads(ptr %p)
  br label %all
all:
  ret void
}

define void @guards(i1 %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret void
}

; If the guard fails, a runtime finishes the callee, and may write anything.
; CHECK-LABEL: @guarded(
; CHECK: call void @guards
; CHECK-NEXT: store i32 77
define void @guarded(i1 %c) {
  store i32 77, ptr @g
  call void @guards(i1 %c)
  store i32 77, ptr @g
  ret void
}

define i32 @deoptimizes() {
  %v = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %v
}

; CHECK-LABEL: @deoptimized(
; CHECK: call i32 @deoptimizes
; CHECK-NEXT: store i32 77
define i32 @deoptimized() {
  store i32 77, ptr @g
  %v = call i32 @deoptimizes()
  store i32 77, ptr @g
  ret i32 %v
}

define void @loop_or_fill(ptr %p, i1 %c, i1 %d) {
  br i1 %c, label %loop, label %fill
loop:
  br i1 %d, label %loop, label %never
never:
  unreachable
fill:
  store i32 1, ptr %p
  ret void
}

; An edge to `unreachable` is no way out of a loop.
; CHECK-LABEL: @endless_but_for_unreachable(
; CHECK: store i32 77
define void @endless_but_for_unreachable(ptr %p, i1 %c, i1 %d) {
  store i32 77, ptr %p
  call void @loop_or_fill(ptr %p, i1 %c, i1 %d)
  ret void
}

define void @promises_more(ptr initializes((0, 8)) %p) {
  store i32 1, ptr %p
  ret void
}

; The call makes bytes 4 to 8 undefined, so a later pass may remove the store before it.
; CHECK-LABEL: @initialized_without_a_store(
; CHECK: call void @promises_more
; CHECK-NEXT: store i32 77
define i32 @initialized_without_a_store(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 77, ptr %q
  %v = load i32, ptr %q
  call void @promises_more(ptr %p)
  store i32 77, ptr %q
  ret i32 %v
}

define void @promises_earlier(ptr initializes((-4, 0)) %p) {
  ret void
}

; CHECK-LABEL: @initialized_before_the_pointer(
; CHECK: call void @promises_earlier
; CHECK-NEXT: store i32 77
define i32 @initialized_before_the_pointer(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 77, ptr %p
  %v = load i32, ptr %p
  call void @promises_earlier(ptr %q)
  store i32 77, ptr %p
  ret i32 %v
}

define void @throws_before_result(ptr dead_on_unwind writable dereferenceable(4) %p) {
  call void @throws()
  ret void
}

; A later pass may make the callee write its result before it throws.
; CHECK-LABEL: @poison_on_unwind(
; CHECK: landingpad
; CHECK: store i32 77
define void @poison_on_unwind(ptr %p) personality ptr @personality {
  store i32 77, ptr %p
  invoke void @throws_before_result(ptr %p) to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad ptr catch ptr null
  store i32 77, ptr %p
  ret void
}

define void @may_scribble(ptr dead_on_return writable dereferenceable(4) %p) {
  ret void
}

; CHECK-LABEL: @poison_on_return(
; CHECK: call void @may_scribble
; CHECK-NEXT: store i32 77
define i32 @poison_on_return(ptr %p) {
  store i32 77, ptr %p
  %v = load i32, ptr %p
  call void @may_scribble(ptr %p)
  store i32 77, ptr %p
  ret i32 %v
}

define void @does_nothing(ptr %p) {
  ret void
}

; Only the call says that these bytes become undefined.
; CHECK-LABEL: @initialized_by_the_call_alone(
; CHECK: call void @does_nothing
; CHECK-NEXT: store i32 77
define i32 @initialized_by_the_call_alone(ptr %p) {
  store i32 77, ptr %p
  %v = load i32, ptr %p
  call void @does_nothing(ptr initializes((0, 4)) %p)
  store i32 77, ptr %p
  ret i32 %v
}
