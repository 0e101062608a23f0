; RUN: optpy -dse %s | FileCheck %s
; Volatile and atomic accesses, fences, unwinding and loops limit which stores can be removed.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare void @may_throw() memory(none)


; CHECK-LABEL: @volatile(
; CHECK-NEXT: store volatile i32 1, ptr %p
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @volatile(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @release(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: store atomic i32 1, ptr %flag release, align 4
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @release(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @monotonic(
; CHECK-NEXT: store atomic i32 1, ptr %flag monotonic, align 4
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @monotonic(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag monotonic, align 4
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @fence(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: fence release
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @fence(ptr %p) {
  store i32 1, ptr %p
  fence release
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @caller_may_catch(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @may_throw
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @caller_may_catch(ptr noalias %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @caller_may_catch_after_access(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @caller_may_catch_after_access(ptr noalias %p) {
  store i32 1, ptr %p
  call void @unknown()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @caller_will_not_look(
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @caller_will_not_look(ptr noalias dead_on_unwind %p) {
  store i32 1, ptr %p
  call void @unknown()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @only_last_turn_is_overwritten(
; CHECK: entry:
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT: %at = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT: store i32 1, ptr %at
; CHECK-NEXT: %next = add i64 %i, 1
; CHECK-NEXT: %more = icmp ult i64 %next, 8
; CHECK-NEXT: br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK-NEXT: store i32 2, ptr %at
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @only_last_turn_is_overwritten(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %at
  ret void
}

; CHECK-LABEL: @next_turn_reads(
; CHECK: entry:
; CHECK-NEXT: %a = alloca [9 x i32]
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT: %from = getelementptr i32, ptr %a, i64 %i
; CHECK-NEXT: %v = load i32, ptr %from
; CHECK-NEXT: %to = getelementptr i32, ptr %from, i64 1
; CHECK-NEXT: store i32 1, ptr %to
; CHECK-NEXT: %next = add i64 %i, 1
; CHECK-NEXT: %more = icmp ult i64 %next, 8
; CHECK-NEXT: br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @next_turn_reads() {
entry:
  %a = alloca [9 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %from
  %to = getelementptr i32, ptr %from, i64 1
  store i32 1, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; The scope is valid for one iteration only, so the next iteration's load may alias the store.

; CHECK-LABEL: @scope_of_one_turn(
; CHECK: entry:
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl
; CHECK-NEXT: %q = load ptr, ptr %list
; CHECK-NEXT: %v = load i32, ptr %q
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: %more = icmp eq i32 %v, 0
; CHECK-NEXT: br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @scope_of_one_turn(ptr dead_on_return %p, ptr %list) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %q = load ptr, ptr %list, !noalias !2
  %v = load i32, ptr %q, !noalias !2
  store i32 1, ptr %p, !alias.scope !2
  %more = icmp eq i32 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
