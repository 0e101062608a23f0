; RUN: optpy -passes='dse<aggressive>' -output-syntax=input %s | FileCheck %s
; With typed pointers, a memset is split, but a copy keeps its start.

declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)

; CHECK: call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 12, i1 false)
; CHECK-NEXT: = getelementptr inbounds i8, i8* %p, i64 212
; CHECK-NEXT: call void @llvm.memset.p0i8.i64(i8* %{{.*}}, i8 0, i64 44, i1 false)
define void @split(i8* %p, i8* noalias %q) {
  %p.12 = getelementptr i8, i8* %p, i64 12
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 256, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p.12, i8* %q, i64 200, i1 false)
  ret void
}

; CHECK: call void @llvm.memcpy.p0i8.p0i8.i64(i8* %a, i8* %q, i64 22, i1 false)
define i8 @copy(i8* %q) {
  %a = alloca i8, i32 64
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %a, i8* %q, i64 64, i1 false)
  %a.21 = getelementptr i8, i8* %a, i64 21
  %v = load i8, i8* %a.21
  ret i8 %v
}
