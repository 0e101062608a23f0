; The result keeps the input's syntax, and gets only the attributes that LLVM 14 has.
; RUN: optpy -S -output-syntax=input -mem2reg -inferattrs %s | FileCheck %s

; CHECK: declare noalias noundef i8* @malloc(i64 noundef) #
declare i8* @malloc(i64)
; CHECK: declare double @sqrt(double) #
declare double @sqrt(double)

; CHECK: %x.0 = phi i32* [ %q, %then ], [ null, %entry ]
; CHECK-NEXT: icmp ne i32* %x.0, null
; CHECK-NEXT: call void @llvm.assume(
; CHECK-NEXT: store i1 true, i1* poison
; CHECK-NEXT: ret i32* %x.0
; CHECK-NOT: {{allockind|errnomem}}
define i32* @f(i1 %c, i32* %q) {
entry:
  %x = alloca i32*
  %y = alloca i32
  store i32* null, i32** %x
  br i1 %c, label %then, label %end
then:
  store i32* %q, i32** %x
  br label %end
end:
  %v = load i32*, i32** %x, !nonnull !0, !noundef !0
  %w = load i32, i32* %y, !noundef !0
  ret i32* %v
}

!0 = !{}
