; The world outside a generated program. All that a program can be seen to do ends up in @trace.

@trace = global [1024 x i64] zeroinitializer
@traced = global i64 0
@shared = global [32 x i8] zeroinitializer, align 16
@slot = global ptr @shared
@baton = global i32 0
@other_type = constant { ptr, ptr } { ptr getelementptr (i8, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 16), ptr @other_name }
@other_name = private constant [7 x i8] c"5Other\00"
@stop_buffer = internal global [512 x i8] zeroinitializer, align 16
@dirt = internal global i8 0
@arena = internal global [4194304 x i8] zeroinitializer, align 16
@allocated = internal global i64 0
@zeros = private constant [10 x i8] c"/dev/zero\00"
@page = internal global ptr null
@_ZTIi = external constant ptr
@_ZTVN10__cxxabiv117__class_type_infoE = external constant ptr

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)
declare i64 @write(i32, ptr, i64)
declare i32 @open(ptr, i32, ...)
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare void @abort()

define void @note(i64 %value) {
  %count = load i64, ptr @traced
  %place = and i64 %count, 1023
  %cell = getelementptr i64, ptr @trace, i64 %place
  %old = load i64, ptr %cell
  %scaled = mul i64 %old, 1000003
  %new = add i64 %scaled, %value
  store i64 %new, ptr %cell
  %next = add i64 %count, 1
  store i64 %next, ptr @traced
  ret void
}

define i64 @sum(ptr %bytes, i64 %size) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i64 [ 0, %entry ], [ %mixed, %loop ]
  %place = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %place
  %wide = zext i8 %byte to i64
  %scaled = mul i64 %hash, 257
  %mixed = add i64 %scaled, %wide
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %size
  br i1 %more, label %loop, label %done
done:
  ret i64 %mixed
}

define void @show(ptr %bytes, i64 %size) {
  %hash = call i64 @sum(ptr %bytes, i64 %size)
  call void @note(i64 %hash)
  ret void
}

define void @fill(ptr %bytes, i64 %size) {
  call void @llvm.memset(ptr %bytes, i8 90, i64 %size, i1 false)
  ret void
}

define void @bump(ptr %bytes) {
  %old = load <16 x i8>, ptr %bytes, align 1
  %new = add <16 x i8> %old, splat (i8 1)
  store <16 x i8> %new, ptr %bytes, align 1
  ret void
}

define void @peek_through(ptr %slot) {
  %target = load ptr, ptr %slot
  call void @show(ptr %target, i64 16)
  ret void
}

define void @peek() {
  call void @show(ptr @shared, i64 32)
  call void @show(ptr inttoptr (i64 u0x1000000000 to ptr), i64 32)
  call void @peek_through(ptr @slot)
  ret void
}

define void @poke() {
  call void @peek()
  %target = load ptr, ptr @slot
  call void @bump(ptr %target)
  call void @bump(ptr @shared)
  ret void
}

define void @show_copy(ptr byval([16 x i8]) align 8 %copy) {
  call void @show(ptr %copy, i64 16)
  ret void
}

define void @peek_then_set(ptr %word) {
  call void @peek()
  store i32 11, ptr %word, align 1
  ret void
}

define void @throw_or_set(ptr %word, i1 %throws) {
  call void @throw_if(i1 %throws)
  store i32 12, ptr %word, align 1
  ret void
}

define void @set_from(ptr %word, ptr %source) {
  %old = load i32, ptr %source, align 1
  %new = add i32 %old, 1
  store i32 %new, ptr %word, align 1
  ret void
}

define void @keep(ptr %pointer) {
  store ptr %pointer, ptr @slot
  ret void
}

define void @keep_and_peek(ptr %pointer) {
  store ptr %pointer, ptr @slot
  call void @peek()
  ret void
}

define void @link(ptr %slot, ptr %pointer) {
  store ptr %pointer, ptr %slot
  ret void
}

define ptr @fetch() {
  %target = load ptr, ptr @slot
  ret ptr %target
}

define ptr @same(ptr %pointer) {
  ret ptr %pointer
}

define ptr @derive(ptr %pointer) {
  ret ptr %pointer
}

define void @touch(ptr %global) {
  ret void
}

define void @resolve(ptr %slot) {
  ret void
}

define { ptr, i1 } @checked_load(ptr %table, i32 %offset) {
  %place = getelementptr i8, ptr %table, i32 %offset
  %function = load ptr, ptr %place
  %pair = insertvalue { ptr, i1 } { ptr null, i1 true }, ptr %function, 0
  ret { ptr, i1 } %pair
}

; Call the function of each record { key, function } that has this key.
define void @search(ptr %records, i64 %count, i64 %key) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %look ], [ %next, %found ]
  %more = icmp ult i64 %i, %count
  br i1 %more, label %look, label %done
look:
  %place = getelementptr ptr, ptr %records, i64 %i
  %record = load ptr, ptr %place
  %its = load i64, ptr %record
  %next = add i64 %i, 1
  %matches = icmp eq i64 %its, %key
  br i1 %matches, label %found, label %test
found:
  %field = getelementptr i8, ptr %record, i64 8
  %function = load ptr, ptr %field
  call void %function()
  br label %test
done:
  ret void
}

define void @throw_if(i1 %condition) {
  br i1 %condition, label %throw, label %done
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
done:
  ret void
}

define void @caught(ptr %exception) {
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  ret void
}

define void @stop() {
  call void @peek()
  call void @_longjmp(ptr @stop_buffer, i32 1)
  unreachable
}

define void @attempt(ptr %pointer, ptr %buffer, i1 %fails) {
  store ptr %pointer, ptr @slot
  br i1 %fails, label %jump, label %done
jump:
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
done:
  ret void
}

define void @attempt_builtin(ptr %pointer, ptr %buffer, i1 %fails) {
  store ptr %pointer, ptr @slot
  br i1 %fails, label %jump, label %done
jump:
  call void @llvm.eh.sjlj.longjmp(ptr %buffer)
  unreachable
done:
  ret void
}

; Fresh memory is full of @dirt, which differs between the runs that are compared.
define ptr @dirty_malloc(i64 %size) {
  %used = load i64, ptr @allocated
  %next = add i64 %used, 64
  %wrapped = and i64 %next, 4194303
  store i64 %wrapped, ptr @allocated
  %memory = getelementptr i8, ptr @arena, i64 %used
  call void @dirty_free(ptr %memory)
  ret ptr %memory
}

define ptr @dirty_calloc(i64 %count, i64 %size) {
  %total = mul i64 %count, %size
  %memory = call ptr @dirty_malloc(i64 %total)
  call void @llvm.memset(ptr %memory, i8 0, i64 %total, i1 false)
  ret ptr %memory
}

define void @dirty_free(ptr %memory) {
  %dirt = load i8, ptr @dirt
  call void @llvm.memset(ptr %memory, i8 %dirt, i64 64, i1 false)
  ret void
}

define ptr @with_header(i64 %size, i64 %header) {
  %total = add i64 %size, %header
  %block = call ptr @dirty_calloc(i64 1, i64 %total)
  %payload = getelementptr i8, ptr %block, i64 %header
  ret ptr %payload
}

define internal void @soil_stack() {
  %stack = alloca [16384 x i8]
  %dirt = load i8, ptr @dirt
  call void @llvm.memset(ptr %stack, i8 %dirt, i64 16384, i1 true)
  ret void
}

; A private page at FIXED_ADDRESS. The address is only a hint, so nothing else is ever replaced.
define internal void @clear_fixed_page() {
  %old = load ptr, ptr @page
  %is_new = icmp eq ptr %old, null
  br i1 %is_new, label %map, label %clear
map:
  %file = call i32 (ptr, i32, ...) @open(ptr @zeros, i32 0)
  %page = call ptr @mmap(ptr inttoptr (i64 u0x1000000000 to ptr), i64 4096, i32 3, i32 2, i32 %file, i64 0)
  store ptr %page, ptr @page
  %is_there = icmp eq ptr %page, inttoptr (i64 u0x1000000000 to ptr)
  br i1 %is_there, label %clear, label %fail
fail:
  call void @abort()
  unreachable
clear:
  call void @llvm.memset(ptr inttoptr (i64 u0x1000000000 to ptr), i8 0, i64 32, i1 false)
  ret void
}

define void @prepare(i8 %dirt) {
  call void @clear_fixed_page()
  store i8 %dirt, ptr @dirt
  ret void
}

define void @write_trace() {
  call i64 @write(i32 1, ptr @traced, i64 8)
  call i64 @write(i32 1, ptr @trace, i64 8192)
  ret void
}

define void @reset(i8 %dirt) {
  call void @prepare(i8 %dirt)
  store i64 0, ptr @traced
  store i64 0, ptr @allocated
  call void @llvm.memset(ptr @trace, i8 0, i64 8192, i1 false)
  call void @llvm.memset(ptr @shared, i8 7, i64 32, i1 false)
  ret void
}

define void @run(ptr %main, ptr %dump, i64 %x, i64 %y) personality ptr @__gxx_personality_v0 {
  %jumped = call i32 @_setjmp(ptr @stop_buffer)
  %stopped = icmp ne i32 %jumped, 0
  br i1 %stopped, label %done, label %start
start:
  call void @soil_stack()
  %result = invoke i64 %main(i64 %x, i64 %y) to label %returned unwind label %threw
returned:
  call void @note(i64 %result)
  br label %done
threw:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  call void @caught(ptr %exception)
  call void @note(i64 -1)
  br label %done
done:
  store ptr @shared, ptr @slot
  call void @peek()
  call void %dump()
  ret void
}
