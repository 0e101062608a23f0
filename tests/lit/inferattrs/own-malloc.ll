; The library's `strdup` calls the program's `malloc`, which reads @pool.
; RUN: optpy -S -passes='inferattrs,function(dse)' %s | FileCheck %s
; RUN: optpy -S -passes='inferattrs,function(dse<aggressive>)' %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

@pool = internal global ptr null
@empty = constant [1 x i8] zeroinitializer

; CHECK: declare noalias ptr @strdup(
declare ptr @strdup(ptr)

define ptr @malloc(i64 %size) {
  %block = load ptr, ptr @pool
  ret ptr %block
}

; CHECK: store ptr %pool, ptr @pool
define ptr @copy_into(ptr %pool) {
  store ptr %pool, ptr @pool
  %copy = call ptr @strdup(ptr @empty)
  store ptr null, ptr @pool
  ret ptr %copy
}
