; Every instruction, with the flags and clauses that each can carry.
target datalayout = "e-p1:32:32-i64:64"

%pair = type { i32, [2 x float] }
%0 = type <{ i8, ptr }>

@counter = global i32 0

declare i32 @personality(...)
declare i32 @printf(ptr, ...)
declare fastcc noundef zeroext i8 @narrow(ptr byval(%pair) align 4, i32 range(i32 -5, 9))
declare void @thrower()
declare void @llvm.test.metadata(metadata)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define i32 @arithmetic(i32 %a, i32 %0, float %f, <4 x i32> %v, <vscale x 2 x i64> %s) {
  %2 = add nuw nsw i32 %a, %0
  %"two words" = udiv exact i32 %2, 3
  %3 = or disjoint i32 %"two words", -8
  %4 = fadd fast float %f, 1.5
  %5 = fneg nnan nsz float %4
  %6 = icmp samesign ult <4 x i32> %v, splat (i32 7)
  %7 = fcmp ninf oeq float %5, 0x7FF8000000000000
  %8 = select i1 %7, i32 %3, i32 poison
  %9 = freeze i32 %8
  %10 = zext nneg i32 %9 to i64
  %11 = trunc nuw i64 %10 to i8
  %12 = extractelement <4 x i1> %6, i8 %11
  %13 = insertelement <vscale x 2 x i64> %s, i64 %10, i1 %12
  %14 = shufflevector <4 x i32> %v, <4 x i32> undef, <2 x i32> <i32 3, i32 poison>
  %15 = shufflevector <vscale x 2 x i64> %13, <vscale x 2 x i64> %s, <vscale x 2 x i32> zeroinitializer
  %16 = insertvalue %pair zeroinitializer, float %5, 1, 0
  %pair = extractvalue %pair %16, 0
  ret i32 %pair
}

define void @memory(ptr %p, i64 %n, <2 x i64> %lanes) {
  %list = alloca %0, i64 %n, align 16
  %far = alloca i8, addrspace(1)
  %error = alloca swifterror ptr
  %field = getelementptr inbounds nuw %pair, ptr %p, i64 %n, i32 1
  %many = getelementptr i8, ptr %p, <2 x i64> %lanes
  %address = ptrtoaddr ptr %field to i64
  %near = addrspacecast ptr addrspace(1) %far to ptr
  %x = load atomic volatile i32, ptr %near syncscope("a scope") acquire, align 4, !custom\20kind !0
  store atomic i32 %x, ptr getelementptr (i8, ptr @counter, i64 4) release, align 4
  store volatile i32 %x, ptr @counter, !nontemporal !{i32 1}
  %swapped = cmpxchg weak volatile ptr %p, i32 %x, i32 1 syncscope("singlethread") acq_rel monotonic
  %old = atomicrmw volatile umax ptr %p, i32 2 seq_cst
  fence syncscope("one") release
  %next = va_arg ptr %list, double
  ret void
}

define i32 @control(i32 %x, ptr %to) {
entry:
  switch i32 %x, label %"odd: label" [ i32 0, label %0
                                       i32 -1, label %done ]
0:
  indirectbr ptr %to, [label %done, label %0]
"odd: label":
  switch i32 %x, label %jump []
jump:
  callbr void asm sideeffect "jmp ${0:l} ; 100%, !not @metadata", "!i"() to label %done [label %never]
never:
  unreachable
done:
  %r = phi i32 [ 1, %entry ], [ %x, %0 ], [ ptrtoint (ptr blockaddress(@control, %0) to i32), %jump ]
  ret i32 %r
}

define i32 @calls(ptr %p, ...) {
  %a = tail call fastcc noundef zeroext i8 @narrow(ptr byval(%pair) align 4 %p, i32 "key"="%v" 3) cold
  %b = notail call i32 (ptr, ...) @printf(ptr null, i8 signext %a) [ "deopt"(i8 %a, ptr @counter), "empty"() ]
  call cc42 addrspace(1) void inttoptr (i32 8 to ptr addrspace(1))()
  call void @llvm.test.metadata(metadata i32 %b)
  call void @llvm.test.metadata(metadata ptr @counter)
  call void @llvm.test.metadata(metadata !"a, !string")
  %r = musttail call i32 (ptr, ...) @calls(ptr %p, ...)
  ret i32 %r
}

define ptr addrspace(1) @relocated(ptr addrspace(1) %object) gc "statepoint-example" {
  %point = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @thrower, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0), !note !0
  ret ptr addrspace(1) %moved
}

define void @landing() personality ptr @personality {
  invoke void @thrower() to label %ok unwind label %pad
ok:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @counter filter [1 x ptr] [ptr null]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @thrower() to label %ok unwind label %dispatch
ok:
  ret void
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %ok
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind label %last
last:
  %outer = catchswitch within none [label %final] unwind to caller
final:
  %all = catchpad within %outer []
  unreachable
}

!0 = !{}
