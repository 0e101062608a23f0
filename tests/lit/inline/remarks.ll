; RUN: optpy -inline %s | FileCheck %s
; RUN: optpy -passes='cgscc(inline,function(dce))' -verify-each %s | FileCheck %s
; RUN: optpy -inline -pass-remarks=inline -pass-remarks-missed=inline -disable-output %s 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: optpy -inline -inline-threshold=-100 -pass-remarks-missed=inline -disable-output %s 2>&1 | FileCheck %s --check-prefix=LOW
; RUN: optpy -inline -debug-counter=inline-call=1 %s | FileCheck %s --check-prefix=SECOND

; WHY: @twice inlined into @main with (cost=-30, threshold=337)
; WHY-NEXT: @replaceable not inlined into @main because another definition may replace it
; WHY-NEXT: @twice inlined into @main with (cost=-15035, threshold=337)
; WHY-NOT: inlined
; LOW: @twice not inlined into @main because it is too costly to inline (cost=-30, threshold=-100)

; SECOND: call i32 @twice(i32 %x)
; SECOND-NOT: call i32 @twice

; CHECK: define i32 @main(
; CHECK-NEXT: [[A:%.*]] = shl i32 %x, 1
; CHECK-NEXT: %b = call i32 @replaceable(i32 [[A]])
; CHECK-NEXT: %sum = add i32 %b, 8
define i32 @main(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @replaceable(i32 %a)
  %c = call i32 @twice(i32 4)
  %sum = add i32 %b, %c
  ret i32 %sum
}

; CHECK-NOT: @twice
define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; CHECK: define weak i32 @replaceable(
define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}
