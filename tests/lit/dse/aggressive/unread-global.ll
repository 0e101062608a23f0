; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' -debug-counter=dse-unread-global=999 %s | FileCheck %s --check-prefix=OFF
; RUN: optpy -passes='dse<aggressive>' -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK

; OFF: store i32 77, ptr @unread
; REMARK: nothing reads these bytes of {{.*}}unread

@unread = internal global i32 0
@field = internal global [8 x { i32, i32, i32 }] zeroinitializer
@column = internal global [8 x { i32, i32, i32 }] zeroinitializer
@large = internal global [100000 x { i32, i32, i32 }] zeroinitializer
@local = internal thread_local global i32 0
@filled = internal global [8 x { i32, i32, i32 }] zeroinitializer
@read = internal global i32 0
@overlap = internal global [8 x { i32, i32, i32 }] zeroinitializer
@element = internal global [8 x { i32, i32, i32 }] zeroinitializer
@wraps = internal global [8 x { i32, i32, i32 }] zeroinitializer
@merged = internal global [8 x { i32, i32, i32 }] zeroinitializer
@copied = internal global [8 x { i32, i32, i32 }] zeroinitializer
@updated = internal global i32 0
@external = global i32 0
@volatile = internal global [8 x { i32, i32, i32 }] zeroinitializer
@ordered = internal global i32 0
@used = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@compiler_used = internal global i32 0
@llvm.compiler.used = appending global [1 x ptr] [ptr @compiler_used], section "llvm.metadata"
@section = internal global i32 0, section "shared"
@pragma = internal global i32 0 "bss-section"="shared"
@loaded = internal externally_initialized global i32 0
@space = internal addrspace(3) global i32 0
@aliased = internal global i32 0
@alias = alias i32, ptr @aliased
@stored = internal global i32 0
@passed = internal global i32 0
@number = internal global i32 0
@named = internal global i32 0
@root = internal global ptr null

declare void @keep(ptr writeonly)

; CHECK-LABEL: @to_unread(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @to_unread(i64 %i, ptr %q) {
  store i32 77, ptr @unread
  ret void
}

; Only the second field is read.
; CHECK-LABEL: @to_field(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @to_field(i64 %i, ptr %q) {
  store i32 77, ptr @field
  %v = load i32, ptr getelementptr (i8, ptr @field, i64 4)
  store i32 %v, ptr %q
  ret void
}

; No element has its first field read.
; CHECK-LABEL: @to_column(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @to_column(i64 %i, ptr %q) {
  %a = getelementptr inbounds { i32, i32, i32 }, ptr @column, i64 %i, i32 0
  %b = getelementptr inbounds { i32, i32, i32 }, ptr @column, i64 %i, i32 1
  store i32 77, ptr %a
  %v = load i32, ptr %b
  store i32 %v, ptr %q
  ret void
}

; CHECK-LABEL: @to_large(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @to_large(i64 %i, ptr %q) {
  %a = getelementptr inbounds { i32, i32, i32 }, ptr @large, i64 9000, i32 0
  %b = getelementptr inbounds { i32, i32, i32 }, ptr @large, i64 %i, i32 1
  store i32 77, ptr %a
  %v = load i32, ptr %b
  store i32 %v, ptr %q
  ret void
}

; CHECK-LABEL: @to_local(
; CHECK-NOT: store i32 77
; CHECK: ret 
define void @to_local(i64 %i, ptr %q) {
  %a = call ptr @llvm.threadlocal.address.p0(ptr @local)
  store i32 77, ptr %a
  ret void
}

; CHECK-LABEL: @to_filled(
; CHECK-NEXT: ret void
define void @to_filled(i64 %i, ptr %q) {
  call void @llvm.memset.p0.i64(ptr @filled, i8 0, i64 96, i1 false)
  ret void
}

; CHECK-LABEL: @to_read(
; CHECK: store i32 77
define void @to_read(i64 %i, ptr %q) {
  %v = load i32, ptr @read
  store i32 %v, ptr %q
  store i32 77, ptr @read
  ret void
}

; CHECK-LABEL: @to_overlap(
; CHECK: store i32 77
define void @to_overlap(i64 %i, ptr %q) {
  %v = load i32, ptr getelementptr (i8, ptr @overlap, i64 3)
  store i32 %v, ptr %q
  store i32 77, ptr @overlap
  ret void
}

; CHECK-LABEL: @to_element(
; CHECK: store i32 77
define void @to_element(i64 %i, ptr %q) {
  %b = getelementptr inbounds { i32, i32, i32 }, ptr @element, i64 %i, i32 0
  %v = load i32, ptr %b
  store i32 %v, ptr %q
  store i32 77, ptr @element
  ret void
}

; Without `inbounds`, 12 * %i + 4 may wrap to zero.
; CHECK-LABEL: @to_wraps(
; CHECK: store i32 77
define void @to_wraps(i64 %i, ptr %q) {
  %b = getelementptr { i32, i32, i32 }, ptr @wraps, i64 %i, i32 1
  %v = load i32, ptr %b
  store i32 %v, ptr %q
  store i32 77, ptr @wraps
  ret void
}

; CHECK-LABEL: @to_merged(
; CHECK: store i32 77
define void @to_merged(i64 %i, ptr %q) {
  %c = icmp eq i64 %i, 0
  %b = select i1 %c, ptr @merged, ptr %q
  %v = load i32, ptr %b
  store i32 %v, ptr %q
  store i32 77, ptr @merged
  ret void
}

; CHECK-LABEL: @to_copied(
; CHECK: store i32 77
define void @to_copied(i64 %i, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @copied, i64 4, i1 false)
  store i32 77, ptr @copied
  ret void
}

; CHECK-LABEL: @to_updated(
; CHECK: store i32 77
define void @to_updated(i64 %i, ptr %q) {
  %v = atomicrmw add ptr @updated, i32 1 monotonic
  store i32 77, ptr @updated
  ret void
}

; CHECK-LABEL: @to_external(
; CHECK: store i32 77
define void @to_external(i64 %i, ptr %q) {
  store i32 77, ptr @external
  ret void
}

; CHECK-LABEL: @to_volatile(
; CHECK: store i32 77
define void @to_volatile(i64 %i, ptr %q) {
  store volatile i32 1, ptr getelementptr (i8, ptr @volatile, i64 4)
  store i32 77, ptr @volatile
  ret void
}

; CHECK-LABEL: @to_ordered(
; CHECK: store atomic
define void @to_ordered(i64 %i, ptr %q) {
  store atomic i32 77, ptr @ordered seq_cst, align 4
  ret void
}

; CHECK-LABEL: @to_used(
; CHECK: store i32 77
define void @to_used(i64 %i, ptr %q) {
  store i32 77, ptr @used
  ret void
}

; CHECK-LABEL: @to_compiler_used(
; CHECK: store i32 77
define void @to_compiler_used(i64 %i, ptr %q) {
  store i32 77, ptr @compiler_used
  ret void
}

; CHECK-LABEL: @to_section(
; CHECK: store i32 77
define void @to_section(i64 %i, ptr %q) {
  store i32 77, ptr @section
  ret void
}

; CHECK-LABEL: @to_pragma(
; CHECK: store i32 77
define void @to_pragma(i64 %i, ptr %q) {
  store i32 77, ptr @pragma
  ret void
}

; CHECK-LABEL: @to_loaded(
; CHECK: store i32 77
define void @to_loaded(i64 %i, ptr %q) {
  store i32 77, ptr @loaded
  ret void
}

; CHECK-LABEL: @to_space(
; CHECK: store i32 77
define void @to_space(i64 %i, ptr %q) {
  store i32 77, ptr addrspace(3) @space
  ret void
}

; CHECK-LABEL: @to_aliased(
; CHECK: store i32 77
define void @to_aliased(i64 %i, ptr %q) {
  store i32 77, ptr @aliased
  ret void
}

; CHECK-LABEL: @to_stored(
; CHECK: store i32 77
define void @to_stored(i64 %i, ptr %q) {
  store ptr @stored, ptr %q
  store i32 77, ptr @stored
  ret void
}

; CHECK-LABEL: @to_passed(
; CHECK: store i32 77
define void @to_passed(i64 %i, ptr %q) {
  call void @keep(ptr @passed)
  store i32 77, ptr @passed
  ret void
}

; CHECK-LABEL: @to_number(
; CHECK: store i32 77
define void @to_number(i64 %i, ptr %q) {
  store i64 ptrtoint (ptr @number to i64), ptr %q
  store i32 77, ptr @number
  ret void
}

; CHECK-LABEL: @to_named(
; CHECK: store i32 77
define void @to_named(i64 %i, ptr %q) {
  call void asm sideeffect "incl named(%rip)", ""()
  store i32 77, ptr @named
  ret void
}

; A leak checker must still find the block.
; CHECK-LABEL: @to_root(
; CHECK: store ptr %q
define void @to_root(i64 %i, ptr %q) {
  store ptr %q, ptr @root
  ret void
}
