; Each @case_* makes one marked call. A marked integer is 42, and a marked pointer leads to 42 in
; two steps. Nothing but `liveoncall` gives LLVM a reason to keep any of it.

@object = internal global i64 0
@receiver = internal global ptr null
@answer = internal constant i64 42
@template = private unnamed_addr constant ptr @answer
@table = internal constant [2 x ptr] [ptr @pure, ptr @plain]
@other_name = internal alias i32 (ptr), ptr @aliased

declare i32 @declared(ptr "liveoncall" readnone captures(none)) nounwind willreturn memory(none)
declare ptr @malloc(i64)
declare i32 @personality(...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal i32 @pure(ptr "liveoncall" readnone captures(none) %this) noinline nounwind willreturn speculatable memory(none) {
  ret i32 1
}

define internal i32 @aliased(ptr "liveoncall" %this) noinline {
  ret i32 2
}

define internal i32 @plain(ptr %this) noinline {
  ret i32 3
}

define internal i32 @twin(ptr %this) unnamed_addr noinline {
  ret i32 4
}

define internal i32 @twin_marked_by_call(ptr %this) unnamed_addr noinline {
  ret i32 4
}

define i32 @exported(ptr "liveoncall" %this) noinline {
  ret i32 5
}

define internal i32 @overwrites(ptr "liveoncall" writeonly initializes((0, 8)) %this) noinline nounwind memory(argmem: write) {
  store ptr null, ptr %this
  ret i32 6
}

define internal i32 @promotable(ptr "liveoncall" noalias readonly captures(none) %this) noinline {
  %inner = load ptr, ptr %this
  %is_set = icmp ne ptr %inner, null
  %result = zext i1 %is_set to i32
  ret i32 %result
}

define internal i32 @number(i64 %dead, i64 "liveoncall" range(i64 42, 43) %n) noinline {
  %result = trunc i64 %n to i32
  ret i32 %result
}

define internal i32 @variadic(i32 %first, ...) noinline {
  ret i32 7
}

define internal i32 @takes_nothing() noinline {
  ret i32 8
}

define internal i32 @wrapper(ptr readnone captures(none) %this) noinline nounwind willreturn memory(none) {
  %result = tail call i32 @pure(ptr %this)
  ret i32 %result
}

define internal i32 @outer_wrapper(ptr readnone captures(none) %this) noinline nounwind willreturn memory(none) {
  %result = call i32 @wrapper(ptr readnone %this) memory(none)
  ret i32 %result
}

define internal void @fill(ptr %this, ptr %inner) alwaysinline {
  store i64 42, ptr %inner
  store ptr %inner, ptr %this
  ret void
}

define i32 @case_direct() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @pure(ptr %this)
  ret i32 %result
}

define i32 @case_claims_at_call() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = tail call i32 @pure(ptr readnone captures(none) %this) memory(none)
  ret i32 %result
}

define i32 @case_declared() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @declared(ptr %this)
  ret i32 %result
}

define i32 @case_exported() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @exported(ptr %this)
  ret i32 %result
}

define i32 @case_alias() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @other_name(ptr %this)
  ret i32 %result
}

define i32 @case_initializes() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @overwrites(ptr %this)
  ret i32 %result
}

define i32 @case_promotable() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @promotable(ptr %this)
  ret i32 %result
}

define i32 @case_wrapped() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @outer_wrapper(ptr %this)
  ret i32 %result
}

define i32 @case_variadic() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 (i32, ...) @variadic(i32 0, ptr "liveoncall" %this)
  ret i32 %result
}

define i32 @case_other_type() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @takes_nothing(ptr "liveoncall" %this)
  ret i32 %result
}

define i32 @case_twin() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %unmarked = call i32 @twin(ptr %inner)
  %marked = call i32 @twin_marked_by_call(ptr "liveoncall" %this)
  %result = add i32 %unmarked, %marked
  ret i32 %result
}

define i32 @case_becomes_direct() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %method = load ptr, ptr @table
  %result = call i32 %method(ptr %this)
  ret i32 %result
}

define i32 @case_marked_and_becomes_direct() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %method = load ptr, ptr getelementptr (ptr, ptr @table, i64 1)
  %result = call i32 %method(ptr "liveoncall" %this)
  ret i32 %result
}

define i32 @case_invoke() personality ptr @personality {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %result = invoke i32 @plain(ptr "liveoncall" %this) to label %done unwind label %failed
failed:
  %pad = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %pad
done:
  ret i32 %result
}

define i32 @case_global() {
  call void @fill(ptr @receiver, ptr @object)
  %result = call i32 @pure(ptr @receiver)
  ret i32 %result
}

define i32 @case_heap() {
  %this = call ptr @malloc(i64 16)
  %inner = getelementptr i8, ptr %this, i64 8
  call void @fill(ptr %this, ptr %inner)
  %result = call i32 @pure(ptr %this)
  ret i32 %result
}

define i32 @case_copied() {
  %this = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %this, ptr @template, i64 8, i1 false)
  %result = call i32 @promotable(ptr %this)
  ret i32 %result
}

define i32 @case_number() {
  %result = call i32 @number(i64 0, i64 42)
  ret i32 %result
}

define i32 @case_becomes_direct_with_claims() {
  %this = alloca ptr
  %inner = alloca i64
  call void @fill(ptr %this, ptr %inner)
  %method = load ptr, ptr @table
  %result = call i32 %method(ptr readnone captures(none) %this) memory(none)
  ret i32 %result
}
