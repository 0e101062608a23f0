; RUN: optpy -deadargelim -disable-output -pass-remarks=deadargelim %s 2>&1 | FileCheck %s --check-prefix=DONE
; RUN: optpy -deadargelim -disable-output -pass-remarks-missed=deadargelim %s 2>&1 | FileCheck %s --check-prefix=KEPT

@sink = global ptr @taken

; DONE: eliminating argument unused(0)
; DONE: removing return value 0
; DONE: passing poison for unused argument x(0) of @taken
; KEPT: keeping argument stored(1): it is used by `store i32 %stored, ptr @sink
; KEPT: keeping argument this(2): it is marked liveoncall
define internal i32 @leaf(i32 %unused, i32 %stored, ptr "liveoncall" %this) {
  store i32 %stored, ptr @sink
  ret i32 0
}

; KEPT: keeping argument x(0): it is handed on by `{{.*}}@leaf({{.*}}, and in the end it is used by `store
; KEPT: keeping return value 0: it is returned by @main
define internal i32 @relay(i32 %x) {
  call i32 @leaf(i32 0, i32 %x, ptr null)
  ret i32 0
}

; KEPT: keeping the signature of @taken: its address is taken by @sink
define internal void @taken(i32 %x) {
  ret void
}

; KEPT: keeping the signature of @main: its linkage is external
; KEPT: still passing unused argument x(0) of @taken: this call marks it liveoncall
define i32 @main() {
  call void @taken(i32 1)
  call void @taken(i32 "liveoncall" 2)
  %r = call i32 @relay(i32 1)
  ret i32 %r
}
