; RUN: optpy -dse -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=DONE
; RUN: optpy -dse -pass-remarks-missed=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=KEPT
; RUN: optpy -dse -dse-memoryssa-walklimit=1 -pass-remarks-missed=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=LIMIT
; RUN: optpy -dse -debug-counter=dse-memoryssa=9 -debug-counter=dse-other=9 %s | FileCheck %s --check-prefix=NONE
declare void @unknown()
declare void @use(ptr)

; DONE: removed `store i32 1, ptr %p{{.*}}: overwritten by `store i32 2, ptr %p
; DONE: removed `store i32 0, ptr %a{{.*}}: nothing reads it before the function ends
; LIMIT: kept `store i32 1, ptr %p{{.*}}: the search stopped at -dse-memoryssa-walklimit
; NONE: store i32 0, ptr %a
; NONE: store i32 1, ptr %p
define void @goes(ptr %p) {
  %a = alloca i32
  store i32 0, ptr %a
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; KEPT: kept `store i32 3, ptr %p{{.*}}: `%v = load i32, ptr %q{{.*}} may read it
define i32 @read(ptr %p, ptr %q) {
  store i32 3, ptr %p
  %v = load i32, ptr %q
  store i32 4, ptr %p
  ret i32 %v
}

; KEPT: kept `store i32 5, ptr %a{{.*}}@unknown(){{.*}} its object escapes at `call void @use(ptr %a)
define void @escaped() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 5, ptr %a
  call void @unknown()
  ret void
}
