; A failing `malloc` sets `errno`, so the store that restores it is needed.
; RUN: optpy -S -passes='inferattrs,function(dse)' %s | FileCheck %s
; RUN: optpy -S -passes='inferattrs,function(dse<aggressive>)' %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

declare ptr @__errno_location()
declare ptr @malloc(i64)

; CHECK: store i32 %saved, ptr %errno
define ptr @quietly(i64 %size) {
  %errno = call ptr @__errno_location()
  %saved = load i32, ptr %errno
  %block = call ptr @malloc(i64 %size)
  store i32 %saved, ptr %errno
  ret ptr %block
}

; CHECK: memory(inaccessiblemem: readwrite, errnomem: readwrite)
