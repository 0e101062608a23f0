; RUN: optpy -passes=deadargelim,internalize -internalize-public-api-list=main %s | FileCheck %s

; `%1` is a type in some places and a value in others. LLVM 22 numbers the types anew, too.
%0 = type opaque
%1 = type { %0*, i64 }
%2 = type { %1* }

$inline = comdat any

; CHECK: @shared = internal global %2 zeroinitializer, align 8
@shared = linkonce_odr hidden global %2 zeroinitializer, comdat($inline), align 8

; CHECK: define internal swiftcc %0* @first(%1* swiftself %0) {
; CHECK-NEXT: %2 = load %1, %1* %0
; CHECK-NEXT: %oldret = extractvalue %1 %2, 0
define internal swiftcc %1 @first(%2* %0, %1* swiftself %1) {
  %3 = load %1, %1* %1
  ret %1 %3
}

; CHECK: %2 = call swiftcc %0* @first(%1* swiftself %0)
; CHECK-NEXT: %oldret = insertvalue %1 poison, %0* %2, 0
define %0* @main(%1* %0) {
  %2 = call swiftcc %1 @first(%2* @shared, %1* swiftself %0)
  %3 = extractvalue %1 %2, 0
  ret %0* %3
}
