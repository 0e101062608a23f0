; A record for each shape, which a runtime would find by scanning. No code names a record, so
; llvm.used keeps it, but only while its type is live.

@square_type = external constant { ptr }
@circle_type = external constant { ptr }
@square_record = internal constant { ptr, ptr } { ptr @square_type, ptr @square_area }
@circle_record = internal constant { ptr, ptr } { ptr @circle_type, ptr @circle_area }
@llvm.used = appending global [2 x ptr] [ptr @square_record, ptr @circle_record], section "llvm.metadata"

declare i32 @square_area(i32)
declare i32 @circle_area(i32)
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare void @abort()

define void @say(ptr %format, ptr %name, i32 %number) {
  call i32 (ptr, ...) @printf(ptr %format, ptr %name, i32 %number)
  call i32 @putchar(i32 10)
  ret void
}

define void @panic() {
  call void @abort()
  unreachable
}

!llvm.used.conditional = !{!0, !1}
!0 = !{ptr @square_record, i32 0, !{ptr @square_type}}
!1 = !{ptr @circle_record, i32 0, !{ptr @circle_type}}
