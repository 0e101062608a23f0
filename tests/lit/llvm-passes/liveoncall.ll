; RUN: optpy -O2 %s | FileCheck %s --check-prefixes=CHECK,INLINED
; RUN: optpy -passes=sroa,function-attrs,argpromotion,ipsccp,globalopt,instcombine %s | FileCheck %s

; The callee gets its linkage and attributes back.
; CHECK: define internal i32 @method(ptr readnone captures(none) "liveoncall" %this) {{.*}}#0
define internal i32 @method(ptr liveoncall readnone captures(none) %this) noinline memory(none) {
  ret i32 4
}

; CHECK: @marked(
; CHECK: store i64 %class, ptr %shape
; CHECK-NEXT: call i32 @method(ptr {{.*}}%shape)
define i32 @marked(i64 %class) {
  %shape = alloca i64
  store i64 %class, ptr %shape
  %count = call i32 @method(ptr %shape)
  ret i32 %count
}

; CHECK: @indirect(
; CHECK: store i64 %class, ptr %shape
; CHECK-NEXT: call i32 %method(ptr {{.*}}"liveoncall" %shape)
define i32 @indirect(ptr %method, i64 %class) {
  %shape = alloca i64
  store i64 %class, ptr %shape
  %count = call i32 %method(ptr liveoncall %shape) memory(none)
  ret i32 %count
}

; `liveoncall` does not prevent inlining, and has no effect once the call is gone.
; INLINED-NOT: @small
; INLINED: @inlined(
; INLINED-NEXT: ret i32 3
define internal i32 @small(ptr liveoncall %this) {
  ret i32 3
}

define i32 @inlined(i64 %class) {
  %shape = alloca i64
  store i64 %class, ptr %shape
  %count = call i32 @small(ptr %shape)
  ret i32 %count
}

; CHECK-NOT: optpy.
; CHECK: attributes #0 = { noinline memory(none) }
