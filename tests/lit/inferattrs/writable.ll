; `writable` is invalid beside a `memory` that forbids writes to arguments.
; RUN: optpy -S -inferattrs %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: declare i64 @strlen(ptr writable captures(none)) #0
; CHECK: #0 = { mustprogress nocallback nofree nounwind willreturn }
declare i64 @strlen(ptr writable)
