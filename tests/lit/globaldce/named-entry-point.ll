; RUN: optpy -globaldce %s | FileCheck %s
; RUN: optpy -globaldce %s | FileCheck %s --check-prefix=GONE
; GONE-NOT: @unnamed
; On AIX, assembly calls a function through its entry point, whose name starts with a dot.

target triple = "powerpc64-ibm-aix"

module asm "bl .named"

; CHECK: define internal void @named()
define internal void @named() {
  ret void
}

define internal void @unnamed() {
  ret void
}
