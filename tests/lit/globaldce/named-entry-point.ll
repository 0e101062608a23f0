; RUN: optpy -globaldce %s | FileCheck %s --implicit-check-not=@unnamed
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
