; RUN: optpy -deadargelim %s | FileCheck %s

@sink = global i32 0
declare i32 @personality(...)

; CHECK-LABEL: define internal void @ignored()
; CHECK-NEXT: ret void
define internal noundef nonnull ptr @ignored() {
  ret ptr @sink
}

; CHECK-LABEL: define internal void @forwards()
; CHECK-NEXT: call void @ignored()
define internal ptr @forwards() {
  %p = call noundef ptr @ignored()
  ret ptr %p
}

; CHECK-LABEL: define internal <{ i8, i32 }> @triple(i8 %a, i32 %c)
; CHECK: insertvalue <{ i8, i16, i32 }> %t0, i16 poison, 1
; CHECK: %oldret = extractvalue <{ i8, i16, i32 }> %t2, 0
; CHECK-NEXT: %newret = insertvalue <{ i8, i32 }> poison, i8 %oldret, 0
; CHECK-NEXT: %oldret1 = extractvalue <{ i8, i16, i32 }> %t2, 2
; CHECK-NEXT: %newret2 = insertvalue <{ i8, i32 }> %newret, i32 %oldret1, 1
; CHECK-NEXT: ret <{ i8, i32 }> %newret2
define internal <{ i8, i16, i32 }> @triple(i8 %a, i16 %b, i32 %c) {
  %t0 = insertvalue <{ i8, i16, i32 }> poison, i8 %a, 0
  %t1 = insertvalue <{ i8, i16, i32 }> %t0, i16 %b, 1
  %t2 = insertvalue <{ i8, i16, i32 }> %t1, i32 %c, 2
  ret <{ i8, i16, i32 }> %t2
}

; CHECK-LABEL: define internal i32 @pair()
define internal [2 x i32] @pair() {
  ret [2 x i32] [i32 1, i32 2]
}

; CHECK-LABEL: define internal [2 x i32] @stored_whole()
define internal [2 x i32] @stored_whole() {
  ret [2 x i32] [i32 1, i32 2]
}

; CHECK-LABEL: define void @calls(
; CHECK-NEXT: call void @forwards()
; CHECK-NEXT: %t = call <{ i8, i32 }> @triple(i8 1, i32 3)
; CHECK-NEXT: %newret = extractvalue <{ i8, i32 }> %t, 0
; CHECK-NEXT: %oldret = insertvalue <{ i8, i16, i32 }> poison, i8 %newret, 0
; CHECK-NEXT: %newret1 = extractvalue <{ i8, i32 }> %t, 1
; CHECK-NEXT: %oldret2 = insertvalue <{ i8, i16, i32 }> %oldret, i32 %newret1, 2
; CHECK-NEXT: %a = extractvalue <{ i8, i16, i32 }> %oldret2, 0
define void @calls() {
  %unused = call ptr @forwards()
  %t = call <{ i8, i16, i32 }> @triple(i8 1, i16 2, i32 3)
  %a = extractvalue <{ i8, i16, i32 }> %t, 0
  %c = extractvalue <{ i8, i16, i32 }> %t, 2
  store i8 %a, ptr @sink
  store i32 %c, ptr @sink
  %whole = call [2 x i32] @stored_whole()
  store [2 x i32] %whole, ptr @sink
  ret void
}

; The old value is rebuilt in a block of its own, on the normal edge.
; CHECK-LABEL: define i32 @invokes(
; CHECK: %p = invoke i32 @pair()
; CHECK-NEXT: to label %try.next_crit_edge unwind label %pad
; CHECK: try.next_crit_edge:
; CHECK-NEXT: %oldret = insertvalue [2 x i32] poison, i32 %p, 1
; CHECK-NEXT: br label %next
; CHECK: phi i32 [ 5, %try.next_crit_edge ]
define i32 @invokes() personality ptr @personality {
try:
  %p = invoke [2 x i32] @pair() to label %next unwind label %pad
next:
  %five = phi i32 [ 5, %try ]
  %second = extractvalue [2 x i32] %p, 1
  ret i32 %second
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 0
}

; Only unreachable code can build an aggregate from itself.
; CHECK-LABEL: define internal void @knot()
define internal void @knot(i32 %x) {
  ret void
never:
  %self = insertvalue [2 x i32] %self, i32 %x, 0
  br label %never
}
