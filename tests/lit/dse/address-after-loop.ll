; The address of the last store uses the final value of the loop's counter. Within one iteration it
; differs from the address that the loop writes, but the iteration before wrote that very byte.
; RUN: optpy -dse %s | FileCheck %s

declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1)

; CHECK-LABEL: @counts_down(
; CHECK: store i8 1
; CHECK: store i8 0
define ptr @counts_down() {
entry:
  %memory = call ptr @calloc(i64 1, i64 16)
  br label %loop
loop:
  %i = phi i64 [ 5, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, -1
  %below = getelementptr inbounds i8, ptr %memory, i64 %next
  store i8 1, ptr %below
  %is_last = icmp eq i64 %i, 4
  br i1 %is_last, label %done, label %loop
done:
  %last = getelementptr inbounds i8, ptr %memory, i64 %i
  store i8 0, ptr %last
  ret ptr %memory
}
