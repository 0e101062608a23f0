; RUN: not optpy -instcombine %s 2>&1 | FileCheck %s
; RUN: optpy -dse -aa-eval -disable-output %s

; CHECK: cannot run 'instcombine' on {{.*}}: @f passes a 'liveoncall' argument to the intrinsic @llvm.memset
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr liveoncall %p, i8 0, i64 8, i1 false)
  ret void
}
