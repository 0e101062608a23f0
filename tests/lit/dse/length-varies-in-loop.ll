; The same length or mask operand may have two values if a back edge lies between the two writes.
; RUN: optpy -dse %s | FileCheck %s

; CHECK-LABEL: @length(
; CHECK: call void @llvm.memset.p0.i64(ptr %p, i8 1,
; CHECK: call void @llvm.memset.p0.i64(ptr %p, i8 2,
define void @length(ptr %p) {
entry:
  br label %loop
loop:
  %n = phi i64 [ 8, %entry ], [ %less, %loop ]
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  %less = sub i64 %n, 1
  %again = icmp ugt i64 %less, 3
  br i1 %again, label %loop, label %done
done:
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @mask(
; CHECK: call void @llvm.masked.store.v2i32.p0(<2 x i32> %a,
; CHECK: call void @llvm.masked.store.v2i32.p0(<2 x i32> %b,
define void @mask(ptr %p, <2 x i32> %a, <2 x i32> %b) {
entry:
  br label %loop
loop:
  %lanes = phi <2 x i1> [ <i1 true, i1 false>, %entry ], [ <i1 false, i1 true>, %loop ]
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %a, ptr %p, <2 x i1> %lanes)
  %again = extractelement <2 x i1> %lanes, i32 0
  br i1 %again, label %loop, label %done
done:
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %b, ptr %p, <2 x i1> %lanes)
  ret void
}

; CHECK-LABEL: @fixed_length(
; CHECK-NOT: i8 1,
; CHECK: call void @llvm.memset.p0.i64(ptr %p, i8 2,
define void @fixed_length(ptr %p, i64 %n, i1 %again) {
entry:
  br label %loop
loop:
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  br i1 %again, label %loop, label %done
done:
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @same_turn(
; CHECK-NOT: i8 1,
; CHECK: call void @llvm.memset.p0.i64(ptr %p, i8 2,
define void @same_turn(ptr %p) {
entry:
  br label %loop
loop:
  %n = phi i64 [ 8, %entry ], [ %less, %loop ]
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  %less = sub i64 %n, 1
  %again = icmp ugt i64 %less, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}
