; Arguments and results that only feed dead computations.
; RUN: optpy -passes='deadargelim<aggressive>' %s | FileCheck %s
; RUN: optpy -aggressive -deadargelim -pass-remarks-missed=deadargelim %s | FileCheck %s
; RUN: optpy -aggressive -deadargelim -output-syntax=input %s | FileCheck %s
; RUN: optpy -deadargelim %s | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -aggressive -deadargelim -debug-counter=deadargelim-dead-computation=1 %s \
; RUN:   | FileCheck %s --check-prefix=PLAIN
; RUN: optpy -aggressive -deadargelim -pass-remarks=deadargelim -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK

@sink = global i32 0

; PLAIN: @count(i32 %n, i32 %acc)
; REMARK: removed {{.*}}mul i32 %acc, %n{{.*}}: only dead arguments and results need it
; CHECK-LABEL: define internal void @count(i32 %n)
; CHECK-NOT: mul
; CHECK: call void @count(i32 %less)
define internal void @count(i32 %n, i32 %acc) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %again
again:
  %less = sub i32 %n, 1
  %product = mul i32 %acc, %n
  call void @count(i32 %less, i32 %product)
  br label %exit
exit:
  ret void
}

; With poison in them, the load and the division would be undefined behaviour.
; CHECK-LABEL: define internal void @sum(i32 %n)
; CHECK-NOT: load
; CHECK-NOT: %total
; CHECK-NOT: udiv
; CHECK-NOT: smax
; CHECK: ret void
define internal i32 @sum(ptr %p, i32 %n, i32 %divisor) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ %first, %entry ], [ %larger, %loop ]
  %part = udiv i32 %total, %divisor
  %larger = call i32 @llvm.smax.i32(i32 %part, i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %larger
}

; One call needs the result, so the other, which is dead, goes whole.
; CHECK-LABEL: define internal i32 @square(i32 %x)
define internal i32 @square(i32 %x) nounwind willreturn memory(none) {
  %r = mul i32 %x, %x
  ret i32 %r
}

; CHECK-LABEL: define internal void @through_pure_call(i32 %needed)
; CHECK-NEXT: %kept = call i32 @square(i32 %needed)
; CHECK-NEXT: store
define internal void @through_pure_call(i32 %needed, i32 %dead) {
  %gone = call i32 @square(i32 noundef %dead)
  %kept = call i32 @square(i32 %needed)
  store i32 %kept, ptr @sink
  ret void
}

; CHECK-LABEL: define internal i32 @pair(i32 %a)
; CHECK-NOT: sdiv
; CHECK: insertvalue { i32, i32 } poison, i32 %a, 0
define internal { i32, i32 } @pair(i32 %a, i32 %b) {
  %quotient = sdiv i32 7, %b
  %one = insertvalue { i32, i32 } poison, i32 %a, 0
  %both = insertvalue { i32, i32 } %one, i32 %quotient, 1
  ret { i32, i32 } %both
}

; Each argument reaches something that must stay.
; CHECK-LABEL: define internal void @needed(i32 %tested, ptr %volatile, ptr %atomic, i32 %stored, i32 %looping, i32 %assumed, i32 %marked)
define internal void @needed(i32 %tested, ptr %volatile, ptr %atomic, i32 %stored, i32 %looping, i32 %assumed, i32 %marked) {
  %a = load volatile i32, ptr %volatile
  %b = load atomic i32, ptr %atomic acquire, align 4
  %c = add i32 %stored, 1
  store i32 %c, ptr @sink
  %d = call i32 @may_not_return(i32 %looping)
  %e = icmp ne i32 %assumed, 0
  call void @llvm.assume(i1 %e)
  %f = add i32 %marked, 1
  %g = call i32 @square(i32 "liveoncall" %f)
  %test = icmp eq i32 %tested, 0
  br i1 %test, label %yes, label %no
yes:
  ret void
no:
  unreachable
}

; CHECK-LABEL: define internal void @unoptimized(i32 %x)
define internal void @unoptimized(i32 %x) noinline optnone {
  %y = add i32 %x, 1
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK-NOT: urem
; CHECK: store i32 %first, ptr @sink
define void @main(ptr %p, i32 %n) {
  call void @count(i32 %n, i32 1)
  %total = call i32 @sum(ptr %p, i32 %n, i32 %n)
  %unused = urem i32 1, %total
  call void @through_pure_call(i32 %n, i32 %n)
  %both = call { i32, i32 } @pair(i32 %n, i32 %n)
  %first = extractvalue { i32, i32 } %both, 0
  %second = extractvalue { i32, i32 } %both, 1
  %rest = urem i32 1, %second
  store i32 %first, ptr @sink
  call void @needed(i32 %n, ptr %p, ptr %p, i32 %n, i32 %n, i32 %n, i32 %n)
  call void @unoptimized(i32 %n)
  ret void
}

declare i32 @may_not_return(i32) nounwind memory(none)
declare i32 @llvm.smax.i32(i32, i32)
declare void @llvm.assume(i1)
