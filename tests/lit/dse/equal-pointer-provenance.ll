; RUN: optpy -dse %s | FileCheck %s
; icmp eq on pointers compares addresses only. %cand may have other provenance than
; %held (one past the end of a neighbour, say), so the store is not a no-op.

; CHECK-LABEL: define i1 @refresh(
; CHECK: store ptr %cand, ptr %holder
define i1 @refresh(ptr %holder, ptr %cand) {
entry:
  %held = load ptr, ptr %holder
  %same = icmp eq ptr %held, %cand
  br i1 %same, label %swap, label %leave
swap:
  store ptr %cand, ptr %holder
  ret i1 true
leave:
  ret i1 false
}
