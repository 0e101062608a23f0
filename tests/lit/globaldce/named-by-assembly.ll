; RUN: optpy -globaldce %s | FileCheck %s
; RUN: optpy -globaldce %s | FileCheck %s --check-prefix=GONE
; RUN: optpy -globaldce -mtriple=x86_64-apple-macosx %s | FileCheck %s --check-prefix=MACHO
; RUN: optpy -deadargelim %s | FileCheck %s
; RUN: optpy -link %s | FileCheck %s
; RUN: optpy -disable-output -why-live=jumped_to -why-live=loaded -why-live=probe %s 2>&1 | FileCheck %s --check-prefix=WHY

; GONE-NOT: {{@dead|@add}}
target triple = "x86_64-unknown-linux-gnu"

module asm "entry: jmp jumped_to@PLT"
module asm "add $1, \22quoted name\22(%rip); call _dead_on_elf"

; CHECK-DAG: @loaded =
; CHECK-DAG: @"quoted name" =
; CHECK-DAG: @hidden =
@loaded = internal global i8 0
@"quoted name" = internal global i8 0
@hidden = private global i8 0
@dead_with_its_function = internal global i8 0

; CHECK-DAG: define internal void @jumped_to(i32 %unused)
define internal void @jumped_to(i32 %unused) {
  ret void
}

; CHECK-DAG: define internal void @probe(i32 %unused)
define internal void @probe(i32 %unused) {
  ret void
}

; CHECK-DAG: define internal void @wide(<2 x i32> %unused)
define internal void @wide(<2 x i32> %unused) {
  ret void
}

define internal void @narrow(i32 %unused) {
  ret void
}

; MACHO: define internal void @dead_on_elf()
define internal void @dead_on_elf() {
  ret void
}

; An instruction's mnemonic does not count as the name of a symbol.
define internal void @add() {
  ret void
}

define internal void @dead() {
  call void asm "incb dead_with_its_function", ""()
  ret void
}

define void @main() "probe-stack"="probe" {
  call void asm sideeffect "movq $$loaded, %rax\0A\09incb .Lhidden", ""()
  call void @narrow(i32 1) "vector-function-abi-variant"="_ZGV_LLVM_N2v_narrow(wide)"
  ret void
}

; WHY:      @jumped_to
; WHY:      is a root: it is named by module-level assembly
; WHY:      is named by inline assembly in @main
; WHY:      is named by a "probe-stack" attribute in @main
