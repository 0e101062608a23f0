; Two devirtualized calls to methods that ignore their receiver. A runtime that resolves such
; calls lazily still looks at the receiver's class, so one method marks it `liveoncall`.

%Shape = type { i64 }

define internal i32 @corners(ptr liveoncall readnone captures(none) %this) memory(none) nounwind {
  ret i32 4
}

define internal i32 @corners_unmarked(ptr readnone captures(none) %this) memory(none) nounwind {
  ret i32 4
}

define i32 @marked(i64 %class) {
  %shape = alloca %Shape
  store i64 %class, ptr %shape
  %count = call i32 @corners(ptr %shape)
  ret i32 %count
}

define i32 @unmarked(i64 %class) {
  %shape = alloca %Shape
  store i64 %class, ptr %shape
  %count = call i32 @corners_unmarked(ptr %shape)
  ret i32 %count
}
