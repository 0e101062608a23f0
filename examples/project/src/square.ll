define i32 @square(i32 %x) {
  %spill = alloca i32
  store i32 %x, ptr %spill
  %product = mul i32 %x, %x
  ret i32 %product
}
