; RUN: optpy -S -forceattrs -force-attribute=cold -force-attribute=g:noinline -force-remove-attribute=f:optnone %s | FileCheck %s
; CHECK: define void @f() #0
; CHECK: define void @g() #1
; CHECK: #0 = { cold noinline }
; CHECK: #1 = { cold noinline nounwind }

; RUN: not optpy -S -forceattrs -force-attribute=noinlin %s 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: -force-attribute=noinlin: 'noinlin' is not one of LLVM's function attributes{{.*}}noinline
; RUN: not optpy -S -forceattrs -force-attribute=memory %s 2>&1 | FileCheck %s --check-prefix=ARGUMENT
; ARGUMENT: 'memory' needs an argument
; RUN: not optpy -S -forceattrs -force-attribute=alwaysinline %s 2>&1 | FileCheck %s --check-prefix=BOTH
; BOTH: @f would have both 'alwaysinline' and 'noinline'
; RUN: not optpy -S -forceattrs -force-remove-attribute=noinline %s 2>&1 | FileCheck %s --check-prefix=NEEDS
; NEEDS: @f would have 'optnone' without 'noinline'
; RUN: optpy -S -forceattrs -force-attribute=h:cold %s 2>&1 | FileCheck %s --check-prefix=ABSENT
; ABSENT: -force-attribute=h:cold: the module has no function of that name
; ABSENT-NOT: cold

define void @f() noinline optnone {
  ret void
}

define void @g() nounwind {
  ret void
}
