; RUN: optpy -globaldce %s | FileCheck %s

; What only dead globals used is removed with them. What was unused in the input stays.
; CHECK-NOT: gone
; CHECK: %stray = type { i1 }
; CHECK-NOT: gone
%gone = type { i2 }
%stray = type { i1 }
$gone = comdat any

; CHECK: @0 = global i32* @1 @1 = internal global i32 7
@0 = internal global %gone zeroinitializer, comdat($gone), !note !3
@1 = global i32* @2 @2 = internal global i32 7

; CHECK: @text = constant [4 x i8] c"a;b*"{{$}}
@text = constant [4 x i8] c"a;b*" ; a comment with a " in it

; CHECK: @llvm.used = appending global [1 x i8*] [i8* bitcast (void ()* @wanted to i8*)], section "llvm.metadata"
@llvm.used = appending global [2 x i8*] [
  i8* bitcast (void ()* @gone to i8*),
  i8* bitcast (void ()* @wanted to i8*)
], section "llvm.metadata"

; CHECK-NOT: gone
; CHECK: define internal void @wanted() #1 { ret void }
; CHECK: declare void @resolve(i8* "liveoncall")
; CHECK-NOT: gone
define internal void @gone() #0 { ret void }
define internal void @wanted() #1 { ret void }
declare void @resolve(i8* liveoncall)
@resolver = global void (i8*)* @resolve

attributes #0 = { "gone" }
attributes #1 = { nounwind }

; CHECK: !llvm.used.conditional = !{[[ENTRY:![0-9]+]]}
; CHECK-NEXT: !others = !{!2}
; CHECK-NEXT: !2 = !{[[EMPTIED:![0-9]+]], i32* @1}
; CHECK-NOT: gone
; CHECK: [[EMPTIED]] = distinct !{null}
; CHECK: [[ENTRY]] = !{void ()* @wanted, i32 0, [[LIST:![0-9]+]]}
; CHECK-NEXT: [[LIST]] = !{i32* @1}
!llvm.used.conditional = !{!0, !1}
!others = !{!2}
!0 = !{void ()* @gone, i32 0, !{%gone* @0}}
!1 = !{void ()* @wanted, i32 0, !{%gone* @0, i32* @2}}
!2 = !{!{void ()* @gone}, i32* @2}
!3 = !{!"gone"}
