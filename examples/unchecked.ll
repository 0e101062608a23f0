; RUN: optpy -passes=dse,globaldce %s | FileCheck %s

@unused = internal global i32 0

define void @twice(ptr %p, i32 %x) {
  %y = add i32 %x, 1
  store i32 %x, ptr %p
  store i32 %y, ptr %p
  ret void
}
