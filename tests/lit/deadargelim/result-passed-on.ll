; RUN: optpy -deadargelim %s | FileCheck %s
; @outer replaces field 0, which nobody reads. Field 1 still comes from @inner, and so from `%kept`.

; CHECK-LABEL: define internal {{.*}} @inner({{.*}}i32 %kept)
define internal { i32, i32 } @inner(i32 %kept) {
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %kept, 1
  ret { i32, i32 } %pair
}

; CHECK-LABEL: define internal i32 @outer(i32 %kept)
define internal { i32, i32 } @outer(i32 %dead, i32 %kept) {
  %pair = call { i32, i32 } @inner(i32 %kept)
  %changed = insertvalue { i32, i32 } %pair, i32 %dead, 0
  ret { i32, i32 } %changed
}

; CHECK-LABEL: define i32 @main(
; CHECK: call i32 @outer(i32 2)
define i32 @main() {
  %pair = call { i32, i32 } @outer(i32 1, i32 2)
  %second = extractvalue { i32, i32 } %pair, 1
  ret i32 %second
}
