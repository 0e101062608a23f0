; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s
; RUN: optpy -dse %s | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -dse -aggressive -debug-counter=dse-every-path=1000 %s | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -dse -aggressive -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; Each write of 77 is dead, but only by the byte and with all paths taken together.

; CHECK-NOT: {{i[0-9]+}} 77
; PLAIN-COUNT-7: {{i[0-9]+}} 77
; REMARK: on every path, it is overwritten or ends before a read

declare void @free(ptr allocptr) nounwind allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare noalias ptr @malloc(i64) nounwind memory(inaccessiblemem: readwrite)
declare void @unknown()
declare void @use(ptr)

define void @halves_or_free(ptr %p, i1 %c) {
  %p.4 = getelementptr i8, ptr %p, i64 4
  store i64 77, ptr %p
  br i1 %c, label %halves, label %whole
halves:
  store i32 1, ptr %p
  store i32 2, ptr %p.4
  ret void
whole:
  call void @free(ptr %p)
  ret void
}

define void @before_unreachable(ptr %p) {
  store i32 77, ptr %p
  unreachable
}

; The exception leaves before anybody has the address.
define void @lost_on_unwind(i32 %x) {
  %m = call ptr @malloc(i64 4)
  store i32 77, ptr %m
  call void @unknown()
  store i32 %x, ptr %m
  call void @use(ptr %m)
  ret void
}

define void @array_never_read(i64 %n) {
entry:
  %a = alloca [64 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %e = getelementptr i32, ptr %a, i64 %i
  store i32 77, ptr %e
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @copied_but_not_read(i32 %x) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a.4 = getelementptr i8, ptr %a, i64 4
  %b.4 = getelementptr i8, ptr %b, i64 4
  store i32 77, ptr %a
  store i32 %x, ptr %a.4
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %b, ptr %a, i64 8, i1 false)
  %v = load i32, ptr %b.4
  ret i32 %v
}

; The load goes with the store to %p, and a second round finds the store to %a.
define void @read_for_a_dead_store(ptr %p) {
  %a = alloca i32
  store i32 77, ptr %a
  %v = load i32, ptr %a
  store i32 %v, ptr %p
  unreachable
}

define void @irreducible(ptr %p, i1 %c, i32 %x) {
  %p.4 = getelementptr i8, ptr %p, i64 4
  store i64 77, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 %x, ptr %p
  br i1 %c, label %b, label %out
b:
  store i32 2, ptr %p
  br i1 %c, label %a, label %out
out:
  store i32 %x, ptr %p.4
  ret void
}
