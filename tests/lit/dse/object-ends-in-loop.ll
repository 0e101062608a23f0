; RUN: optpy -passes=dse -S %s | FileCheck %s
; After a back edge, a[i - 1] is the a[i] that was written. That holds on a path which never gets
; back to the write because the object ends first.

define i32 @read_before_lifetime_end(i1 %again) {
; CHECK-LABEL: @read_before_lifetime_end(
; CHECK: store i32 7
entry:
  %a = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %n, %latch ]
  %m = add nsw i64 %i, -1
  %previous = getelementptr inbounds i32, ptr %a, i64 %m
  %v = load i32, ptr %previous
  call void @llvm.lifetime.end.p0(ptr %a)
  %done = icmp eq i64 %i, 2
  br i1 %done, label %exit, label %body
body:
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  br i1 %again, label %overwrite, label %latch
overwrite:
  store i32 9, ptr %p
  br label %latch
latch:
  %n = add nsw i64 %i, 1
  br label %loop
exit:
  ret i32 %v
}

; The way out of the loop comes before the end of the object.
define i32 @read_after_loop(i1 %again) {
; CHECK-LABEL: @read_after_loop(
; CHECK: store i32 7
entry:
  %a = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %n, %latch ]
  %done = icmp eq i64 %i, 2
  br i1 %done, label %exit, label %body
body:
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  br i1 %again, label %overwrite, label %latch
overwrite:
  store i32 9, ptr %p
  br label %latch
latch:
  %n = add nsw i64 %i, 1
  br label %loop
exit:
  %m = add nsw i64 %i, -1
  %previous = getelementptr inbounds i32, ptr %a, i64 %m
  %v = load i32, ptr %previous
  ret i32 %v
}

; No path takes the back edge while the written object lives.
define void @ends_before_back_edge(i1 %again) {
; CHECK-LABEL: @ends_before_back_edge(
; CHECK-NOT: store i32 7
; CHECK: ret void
entry:
  %a = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %n, %latch ]
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  br i1 %again, label %overwrite, label %latch
overwrite:
  store i32 9, ptr %p
  br label %latch
latch:
  call void @llvm.lifetime.end.p0(ptr %a)
  %n = add nsw i64 %i, 1
  %done = icmp eq i64 %i, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The address is the same in each iteration, so the end at the top of the loop counts.
define void @fixed_address(i1 %again, i1 %done) {
; CHECK-LABEL: @fixed_address(
; CHECK-NOT: store i32 7
; CHECK: ret void
entry:
  %a = alloca [4 x i32]
  br label %loop
loop:
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load volatile i32, ptr %a
  store i32 7, ptr %a
  br i1 %again, label %overwrite, label %latch
overwrite:
  store i32 9, ptr %a
  br label %latch
latch:
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
