; RUN: optpy -O2 %s | FileCheck %s --check-prefixes=CHECK,ENTRIES
; RUN: optpy -passes=ipsccp,globalopt,constmerge,argpromotion,mergefunc %s | FileCheck %s --check-prefixes=CHECK,ENTRIES
; RUN: optpy -O2 -globaldce %s | FileCheck %s --check-prefix=STRIPPED

; LLVM would fold, split, inline or delete each of these dependencies.
; CHECK-DAG: @folded = internal {{.*}}constant i32 1
; CHECK-DAG: @0 = private {{.*}}constant i32 1
; CHECK-DAG: @split = internal {{.*}}global { i32, i32 }
; CHECK-DAG: @declared = external
; CHECK-DAG: @llvm.compiler.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@folded = internal unnamed_addr constant i32 1
@0 = private unnamed_addr constant i32 1
@split = internal global { i32, i32 } zeroinitializer
@declared = external global i32
@only_in_dead_code = internal global i32 0
@kept = internal global i32 0

; STRIPPED-NOT: unneeded
; STRIPPED: @record = internal
; STRIPPED-NOT: unneeded
@record = internal constant i32 2
@unneeded = internal constant i32 3
@llvm.used = appending global [2 x ptr] [ptr @record, ptr @unneeded], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

; CHECK: define internal i32 @inlined(ptr %p)
define internal i32 @inlined(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @main(i32 %n) {
  store i32 %n, ptr @split
  %a = load i32, ptr @folded
  %b = call i32 @inlined(ptr @0)
  %sum = add i32 %a, %b
  br i1 false, label %dead, label %done
dead:
  store volatile i32 0, ptr @only_in_dead_code
  br label %done
done:
  ret i32 %sum
}

; ENTRIES-NOT: optpy.
; ENTRIES: !{ptr @folded, ptr @0, ptr @split, ptr @declared, ptr @inlined}
; ENTRIES: !{ptr @only_in_dead_code}
!llvm.used.conditional = !{!0, !1}
!0 = !{ptr @record, i32 1, !{ptr @folded, ptr @0, ptr @split, ptr @declared, ptr @inlined}}
!1 = !{ptr @unneeded, i32 0, !{ptr @only_in_dead_code}}
