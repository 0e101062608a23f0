@count = global i32 0

define void @reset() {
  store i32 -1, ptr @count
  store i32 0, ptr @count
  ret void
}
