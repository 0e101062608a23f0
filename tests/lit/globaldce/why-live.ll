; RUN: optpy -globaldce -why-live=@partner '-why-live=lost*' -disable-output %s 2>&1 | FileCheck %s

; CHECK:      @partner is live:
; CHECK-NEXT:   @main
; CHECK-NEXT:     is a root: it has external linkage
; CHECK-NEXT:   @helper
; CHECK-NEXT:     is called by @main
; CHECK-NEXT:   @type
; CHECK-NEXT:     is named by @helper
; CHECK-NEXT:   @record
; CHECK-NEXT:     conditional entry holds: mode 1 (all of) @type (live), @protocol (defined elsewhere)
; CHECK-NEXT:   @partner
; CHECK-NEXT:     is in comdat $record with @record

; CHECK:      @lost_record is removed:
; CHECK:        conditional entry fails: mode 1 (all of) @lost_type (dead), @type (live)
; CHECK:      @lost_type is removed:
; CHECK:        what names it is removed too: @lost_record

$record = comdat any

@type = internal global i8 0
@protocol = external global i8
@record = internal global i8 0, comdat
@partner = internal global i8 0, comdat($record)
@lost_record = internal global ptr @lost_type
@lost_type = internal global i8 0
@llvm.used = appending global [2 x ptr] [ptr @record, ptr @lost_record]

define void @main() { call ptr @helper() ret void }
define internal ptr @helper() { ret ptr @type }

!llvm.used.conditional = !{!0, !1}
!0 = !{ptr @record, i32 1, !{ptr @type, ptr @protocol}}
!1 = !{ptr @lost_record, i32 1, !{ptr @type, ptr @lost_type}}
