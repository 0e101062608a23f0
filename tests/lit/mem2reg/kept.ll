; RUN: optpy -S -mem2reg %s | FileCheck %s
; RUN: optpy -mem2reg -disable-output -pass-remarks-missed=mem2reg %s 2>&1 | FileCheck %s --check-prefix=WHY
; WHY: kept `%volatile = alloca i32{{.*}}: it is used by `store volatile

declare void @use(ptr)

; CHECK-LABEL: @memory(
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %narrow = alloca
; CHECK-NEXT: %escapes = alloca
; CHECK-NEXT: %marked = alloca
; CHECK: %late = alloca
define void @memory() {
  %volatile = alloca i32
  %narrow = alloca i32
  %escapes = alloca i32
  %marked = alloca i32
  store volatile i32 0, ptr %volatile
  store i8 0, ptr %narrow
  call void @use(ptr %escapes)
  store i32 0, ptr %marked
  call void (...) @llvm.fake.use(ptr "liveoncall" %marked)
  br label %next
next:
  %late = alloca i32
  store i32 0, ptr %late
  ret void
}

; The load may yield undef, which must not become %a unless %a cannot be poison.
; CHECK-LABEL: @may_be_poison(
; CHECK: %x.0 = phi i32 [ %a, %then ], [ undef, %entry ]
; CHECK-NEXT: %sum = add i32 %x.0, %b
define i32 @may_be_poison(i1 %c, i32 %a, i32 noundef %b) {
entry:
  %x = alloca i32
  %y = alloca i32
  br i1 %c, label %then, label %end
then:
  store i32 %a, ptr %x
  store i32 %b, ptr %y
  br label %end
end:
  %v = load i32, ptr %x
  %w = load i32, ptr %y
  %sum = add i32 %v, %w
  ret i32 %sum
}

; CHECK-LABEL: @earlier_iteration(
; CHECK: %x.0 = phi i32 [ undef, %entry ], [ %n, %loop ]
define void @earlier_iteration() {
entry:
  %x = alloca i32
  br label %loop
loop:
  %v = load i32, ptr %x
  %n = add i32 %v, 1
  store i32 %n, ptr %x
  br label %loop
}

; CHECK-LABEL: @unoptimized(
; CHECK-NEXT: alloca
define void @unoptimized() noinline optnone {
  %x = alloca i32
  ret void
}

declare void @llvm.fake.use(...)
