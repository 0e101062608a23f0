; RUN: optpy -S -inferattrs %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: declare i64 @strlen(ptr captures(none)) [[STRLEN:#[0-9]+]]
declare i64 @strlen(ptr)
; What was stated stays, and memory effects only narrow.
; CHECK: declare ptr @strcpy(ptr noalias readnone returned, ptr noalias readonly captures(none)) [[STRLEN]]
declare ptr @strcpy(ptr readnone, ptr) memory(read)
; CHECK: declare void @other() [[IMPLIED:#[0-9]+]]
declare void @other() willreturn memory(none)

; CHECK: declare ptr @malloc(i32){{$}}
declare ptr @malloc(i32)
; CHECK: declare i32 @printf(ptr){{$}}
declare i32 @printf(ptr)
; CHECK: declare void @memset_pattern16(ptr, ptr, i64){{$}}
declare void @memset_pattern16(ptr, ptr, i64)
; CHECK: declare i32 @puts(ptr) #
declare i32 @puts(ptr) nobuiltin
; CHECK: declare i32 @atoi(ptr) #
declare i32 @atoi(ptr) "no-builtins"
; CHECK: declare void @free(ptr) #
declare void @free(ptr) "no-builtin-free"
; CHECK: declare i64 @atol(ptr) #
declare i64 @atol(ptr) noinline optnone
; CHECK: declare i32 @strcmp(ptr "liveoncall", ptr){{$}}
declare i32 @strcmp(ptr "liveoncall", ptr)
; CHECK: declare void @bzero(ptr, i64){{$}}
declare void @bzero(ptr, i64)

; CHECK: define void @perror(ptr %p) {
define void @perror(ptr %p) {
  call void @bzero(ptr "liveoncall" %p, i64 4)
  ret void
}

; CHECK: [[STRLEN]] = { mustprogress nocallback nofree nounwind willreturn memory(argmem: read) }
; CHECK: [[IMPLIED]] = { mustprogress nofree nosync willreturn memory(none) }
