@live = global i8 0
@held_by_other = linkonce_odr global i8 0
@either_entry = linkonce_odr global i8 0
@llvm.used = appending global [2 x ptr] [ptr @held_by_other, ptr @either_entry]

!llvm.used.conditional = !{!0}
!0 = !{ptr @either_entry, i32 0, !{ptr @live}}
