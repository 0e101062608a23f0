; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; Each store of 77 may be observed, and stays.

@slot = global ptr null

declare void @free(ptr allocptr) nounwind allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare noalias ptr @malloc(i64) nounwind memory(inaccessiblemem: readwrite)
declare i1 @setjmp(ptr) returns_twice
declare void @unknown()
declare void @no_unwind() nounwind
declare void @throws() memory(none)
declare void @reads_errno() nounwind memory(errnomem: read)
declare void @ignores(ptr) nounwind memory(none)
declare void @take(i32) nounwind memory(inaccessiblemem: write)
declare void @use(ptr)
declare i1 @choose() nounwind memory(inaccessiblemem: readwrite)

; Byte 7 survives on one path.
; CHECK-LABEL: @one_path_misses_a_byte(
; CHECK: store {{.*}}77
define void @one_path_misses_a_byte(ptr %p, i1 %c, i32 %x, i24 %y) {
  %p.4 = getelementptr i8, ptr %p, i64 4
  store i64 77, ptr %p
  store i32 %x, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 %x, ptr %p.4
  ret void
b:
  store i24 %y, ptr %p.4
  ret void
}

; The caller may catch the exception and look.
; CHECK-LABEL: @unwinds(
; CHECK: store {{.*}}77
define void @unwinds(ptr %p) {
  store i32 77, ptr %p
  call void @throws()
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The handler can find this memory through the global.
; CHECK-LABEL: @unwinds_after_escape(
; CHECK: store {{.*}}77
define void @unwinds_after_escape() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @slot
  store i32 77, ptr %p
  call void @throws()
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The caller still has a noalias argument.
; CHECK-LABEL: @noalias_unwinds(
; CHECK: store {{.*}}77
define void @noalias_unwinds(ptr noalias %p) {
  store i32 77, ptr %p
  call void @unknown()
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The call may jump to a caller.
; CHECK-LABEL: @noalias_longjmp(
; CHECK: store {{.*}}77
define void @noalias_longjmp(ptr noalias %p) {
  store i32 77, ptr %p
  call void @no_unwind()
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; Another thread may read after the fence.
; CHECK-LABEL: @fence(
; CHECK: store {{.*}}77
define void @fence(ptr %p) {
  store i32 77, ptr %p
  fence release
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The same holds for an escaped local and a release store.
; CHECK-LABEL: @release(
; CHECK: store {{.*}}77
define void @release(ptr %q) {
  %p = alloca i32
  store ptr %p, ptr @slot
  store i32 77, ptr %p
  store atomic i32 0, ptr %q release, align 4
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; An ordered load reads a local that has not escaped.
; CHECK-LABEL: @atomic_read(
; CHECK: store {{.*}}77
define void @atomic_read() {
  %p = alloca i32
  store i32 77, ptr %p
  %v = load atomic i32, ptr %p acquire, align 4
  call void @take(i32 %v)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; Two arguments may be one address.
; CHECK-LABEL: @other_argument(
; CHECK: store {{.*}}77
define void @other_argument(ptr %p, ptr %q) {
  store i32 77, ptr %p
  %v = load volatile i32, ptr %q
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The loaded pointer may be the escaped local.
; CHECK-LABEL: @loaded_pointer(
; CHECK: store {{.*}}77
define void @loaded_pointer() {
  %p = alloca i32
  store ptr %p, ptr @slot
  store i32 77, ptr %p
  %q = load ptr, ptr @slot
  %v = load volatile i32, ptr %q
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The written pointer may be the escaped local.
; CHECK-LABEL: @local_behind_loaded_pointer(
; CHECK: store {{.*}}77
define void @local_behind_loaded_pointer() {
  %a = alloca i32
  store ptr %a, ptr @slot
  %p = load ptr, ptr @slot
  store i32 77, ptr %p
  %v = load volatile i32, ptr %a
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The argument may be the global.
; CHECK-LABEL: @global_behind_argument(
; CHECK: store {{.*}}77
define void @global_behind_argument(ptr %p) {
  store i32 77, ptr %p
  %v = load volatile i32, ptr @slot
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The select may be the local.
; CHECK-LABEL: @selected(
; CHECK: store {{.*}}77
define void @selected(ptr %q, i1 %c) {
  %p = alloca i32
  store i32 77, ptr %p
  %s = select i1 %c, ptr %p, ptr %q
  %v = load i32, ptr %s
  call void @take(i32 %v)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The select may be the local that is read.
; CHECK-LABEL: @written_through_select(
; CHECK: store {{.*}}77
define void @written_through_select(ptr %q, i1 %c) {
  %a = alloca i32
  %p = select i1 %c, ptr %a, ptr %q
  store i32 77, ptr %p
  %v = load i32, ptr %a
  call void @take(i32 %v)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The index may be zero.
; CHECK-LABEL: @variable_index(
; CHECK: store {{.*}}77
define void @variable_index(ptr %p, i64 %i) {
  store i32 77, ptr %p
  %e = getelementptr i32, ptr %p, i64 %i
  %v = load volatile i32, ptr %e
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; A scalable load has no known end.
; CHECK-LABEL: @scalable_read(
; CHECK: store {{.*}}77
define void @scalable_read(ptr %p) {
  store i32 77, ptr %p
  %q = getelementptr i8, ptr %p, i64 -64
  %v = load volatile <vscale x 4 x i32>, ptr %q
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; The pointer may be the address of errno.
; CHECK-LABEL: @errno(
; CHECK: store {{.*}}77
define void @errno(ptr %p) {
  store i32 77, ptr %p
  call void @reads_errno()
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; A runtime may follow a liveoncall argument.
; CHECK-LABEL: @marked(
; CHECK: store {{.*}}77
define void @marked() {
  %p = alloca i32
  store i32 77, ptr %p
  call void @ignores(ptr "liveoncall" %p)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; An i1 need not overwrite a whole byte.
; CHECK-LABEL: @padding_bits(
; CHECK: store {{.*}}77
define void @padding_bits(ptr %p, i1 %c, i8 %x) {
  %p.1 = getelementptr i8, ptr %p, i64 1
  store i16 77, ptr %p
  store i8 %x, ptr %p.1
  br i1 %c, label %a, label %b
a:
  store i1 %c, ptr %p
  ret void
b:
  store i8 %x, ptr %p
  ret void
}

; A masked store may write nothing.
; CHECK-LABEL: @masked(
; CHECK: store {{.*}}77
define void @masked(ptr %p, <4 x i1> %m) {
  store i32 77, ptr %p
  call void @llvm.masked.store.v4i32.p0(<4 x i32> zeroinitializer, ptr %p, <4 x i1> %m)
  ret void
}

; A signal handler may look.
; CHECK-LABEL: @trap(
; CHECK: store {{.*}}77
define void @trap(ptr %p) {
  store i32 77, ptr %p
  call void @llvm.trap()
  unreachable
}

; A volatile store may not return either.
; CHECK-LABEL: @volatile_trap(
; CHECK: store {{.*}}77
define void @volatile_trap(ptr %p, ptr %q) {
  store i32 77, ptr %p
  store volatile i32 0, ptr %q
  unreachable
}

; Nothing overwrites it while the loop runs.
; CHECK-LABEL: @endless(
; CHECK: store {{.*}}77
define void @endless(ptr noalias %p) {
  store i32 77, ptr %p
  br label %loop
loop:
  br label %loop
}

; The caller gets the memory.
; CHECK-LABEL: @returned(
; CHECK: store {{.*}}77
define ptr @returned() {
  %p = call ptr @malloc(i64 4)
  store i32 77, ptr %p
  ret ptr %p
}

; The exception goes on to the caller.
; CHECK-LABEL: @resumes(
; CHECK: store {{.*}}77
define void @resumes(ptr noalias %p) personality ptr @unknown {
  store i32 77, ptr %p
  invoke void @unknown() to label %ok unwind label %pad
ok:
  store i32 1, ptr %p
  ret void
pad:
  %l = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %l
}

; The store of the next iteration goes elsewhere.
; CHECK-LABEL: @next_element(
; CHECK: store {{.*}}77
define void @next_element(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %e = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %e
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  store i32 77, ptr %e
  %next = add i64 %i, 1
  br label %loop
exit:
  ret void
}

; The free of the next iteration ends another object.
; CHECK-LABEL: @next_object(
; CHECK: store {{.*}}77
define void @next_object(i1 %c) {
entry:
  br label %loop
loop:
  %m = call ptr @malloc(i64 4)
  %done = call i1 @choose()
  br i1 %done, label %exit, label %body
body:
  store ptr %m, ptr @slot
  store i32 77, ptr %m
  br label %loop
exit:
  call void @free(ptr %m)
  ret void
}

; The capture below ran in the previous iteration.
; CHECK-LABEL: @escaped_last_time(
; CHECK: store {{.*}}77
define void @escaped_last_time(i1 %c) {
entry:
  %p = alloca i32
  br label %loop
loop:
  store i32 77, ptr %p
  call void @unknown()
  store i32 1, ptr %p
  call void @use(ptr %p)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; The copy carries these bytes to a reader.
; CHECK-LABEL: @copied_and_read(
; CHECK: store {{.*}}77
define i32 @copied_and_read() {
  %a = alloca i64
  %b = alloca [3 x i32]
  %a.4 = getelementptr i8, ptr %a, i64 4
  %b.4 = getelementptr i8, ptr %b, i64 4
  %b.8 = getelementptr i8, ptr %b, i64 8
  store i32 77, ptr %a.4
  call void @llvm.memcpy.p0.p0.i64(ptr %b.4, ptr %a, i64 8, i1 false)
  %v = load i32, ptr %b.8
  ret i32 %v
}

; The longjmp leads back to the load.
; CHECK-LABEL: @second_return(
; CHECK: store {{.*}}77
define i32 @second_return() {
  %m = call ptr @malloc(i64 4)
  %r = call i1 @setjmp(ptr @slot)
  br i1 %r, label %again, label %first
first:
  store i32 77, ptr %m
  call void @no_unwind()
  ret i32 0
again:
  %v = load i32, ptr %m
  ret i32 %v
}

; Too many selects to list still lead to the local.
; CHECK-LABEL: @wide_merge(
; CHECK: store {{.*}}77
define void @wide_merge(i1 %c) {
  %p = alloca i32
  store i32 77, ptr %p
  %s0 = getelementptr i8, ptr %p, i64 0
  %s1 = select i1 %c, ptr %s0, ptr null
  %s2 = select i1 %c, ptr %s1, ptr null
  %s3 = select i1 %c, ptr %s2, ptr null
  %s4 = select i1 %c, ptr %s3, ptr null
  %s5 = select i1 %c, ptr %s4, ptr null
  %s6 = select i1 %c, ptr %s5, ptr null
  %s7 = select i1 %c, ptr %s6, ptr null
  %s8 = select i1 %c, ptr %s7, ptr null
  %s9 = select i1 %c, ptr %s8, ptr null
  %s10 = select i1 %c, ptr %s9, ptr null
  %s11 = select i1 %c, ptr %s10, ptr null
  %s12 = select i1 %c, ptr %s11, ptr null
  %s13 = select i1 %c, ptr %s12, ptr null
  %s14 = select i1 %c, ptr %s13, ptr null
  %s15 = select i1 %c, ptr %s14, ptr null
  %s16 = select i1 %c, ptr %s15, ptr null
  %s17 = select i1 %c, ptr %s16, ptr null
  %v = load i32, ptr %s17
  call void @take(i32 %v)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

; A coroutine is left alone until it is split.
; CHECK-LABEL: @coroutine(
; CHECK: store {{.*}}77
define void @coroutine(ptr %p) presplitcoroutine {
  store i32 77, ptr %p
  unreachable
}

; The fence orders the store before the relaxed store of the address, so another thread reads it.
; CHECK-LABEL: @escapes_after_fence(
; CHECK: store {{.*}}77
define void @escapes_after_fence() {
  %p = alloca i32
  store i32 77, ptr %p
  fence release
  store atomic ptr %p, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}

; The callee may be such a fence. A thread that races with the atomic store may then read 77.
; CHECK-LABEL: @atomic_overwrite(
; CHECK: store {{.*}}77
define void @atomic_overwrite(i1 %c) {
  %p = call ptr @malloc(i64 4)
  store i32 77, ptr %p
  call void @no_unwind()
  store atomic ptr %p, ptr @slot monotonic, align 8
  br i1 %c, label %a, label %b
a:
  store atomic i16 1, ptr %p monotonic, align 2
  br label %end
b:
  store atomic i16 2, ptr %p monotonic, align 2
  br label %end
end:
  %p.2 = getelementptr i8, ptr %p, i64 2
  store atomic i16 1, ptr %p.2 monotonic, align 2
  ret void
}

; It is undefined for the first write of these bytes to be volatile.
; CHECK-LABEL: @initializes_before_volatile(
; CHECK: store {{.*}}77
define void @initializes_before_volatile(ptr initializes((0, 4)) %p, i1 %c) {
  %p.2 = getelementptr i8, ptr %p, i64 2
  store i32 77, ptr %p
  br i1 %c, label %a, label %b
a:
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 true)
  br label %end
b:
  store volatile i16 1, ptr %p
  br label %end
end:
  store volatile i16 1, ptr %p.2
  ret void
}
