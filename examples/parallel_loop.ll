; A loop that LLVM cannot vectorize until someone promises that its iterations are independent.
;
;     void scatter(float *out, const int *index, const float *in, long n) {
;         for (long i = 0; i < n; i++)
;             out[index[i]] += in[i] * in[i];
;     }
;
; If two entries of `index` are equal, two iterations update the same element. Only the caller
; knows that they differ. The first command leaves the loop alone, and the second vectorizes it:
;
;     opt-22 -S -passes=loop-vectorize examples/parallel_loop.ll
;     optpy -S -passes='annotate-loops<parallel>' examples/parallel_loop.ll \
;         | opt-22 -S -passes=loop-vectorize

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; This processor has gather and scatter instructions, so vectors pay.
define void @scatter(ptr %out, ptr %index, ptr %in, i64 %n) "target-cpu"="skylake-avx512" {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %body, label %done

body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %in.i = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %in.i, align 4
  %index.i = getelementptr inbounds i32, ptr %index, i64 %i
  %k = load i32, ptr %index.i, align 4
  %out.k = getelementptr inbounds float, ptr %out, i32 %k
  %old = load float, ptr %out.k, align 4
  %square = fmul float %x, %x
  %new = fadd float %old, %square
  store float %new, ptr %out.k, align 4
  %next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %body, label %done

done:
  ret void
}
