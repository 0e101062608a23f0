; Valid LLVM 14, spelled and ordered as LLVM would never print it.
target triple="x86_64-unknown-linux-gnu"
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
module asm "first\0Asecond"
module asm "third"

%unused = type { i8 }
%0 = type opaque
%1 = type <{i8,%0*}>
%alias = type i32*
%"inner" = type {i32,[2 x i8]}
%outer = type {%inner, %"a b"*, %1}
%"a b" = type {}
%in_attribute = type { i16 }
%in_metadata = type { i16 }
$unused = comdat any
$v = comdat largest
$"f" = comdat any

attributes #7 = { "z"="1" "b" "a b"="" "a"="\41" nounwind alignstack=16 cold align=32 }

define internal dso_local ccc void @0() unnamed_addr { ret void }
@1 = private dso_local constant [3 x i8] [i8 104, i8 -1, i8 0]
@a = alias i8, bitcast (i64* @wide to i8*)
@b = weak default alias void (), void ()* @0
@i = ifunc void (), void ()* ()* @resolve
@v = dso_preemptable global %outer zeroinitializer, align 8, !custom !9, comdat($v), section "s", !type !{i64 0, !"t"}
@wide = thread_local ( initialexec ) addrspace(0) global i64 18446744073709551615 #1
@declared = external dso_local hidden global %alias
@zeros = global {i32, i8*, [2 x float], [2 x i8]} {i32 0, i8* zeroinitializer, [2 x float] [float 0.0, float 0.0], [2 x i8] c"\00\00"}
@undefined = global <2 x i8> <i8 undef, i8 undef>
@numbers = global <{i1, i8, i8, half, float, double, double, double, double, double}> <{i1 1, i8 255, i8 u0x10, half 1.5, float 0.5, double -0.0, double 0x3FF0000000000000, double 1.0e-6, double 1.234567, double 0x7FF0000000000000}>
@first = global i32* bitcast (%outer* @v to i32*)
@twice = global i16* bitcast (i8* bitcast (i32** @first to i8*) to i16*)
@same = global i32** bitcast (i32** @first to i32**)
@null = global i8* bitcast (i32* null to i8*)
@element = global i8* getelementptr([3 x i8],[3 x i8]*@1,i64 0,i64 2)
@beyond = global i8* getelementptr([3 x i8],[3 x i8]*@1,i64 2,i64 0)
@difference = global i32 trunc(i64 sub(i64 ptrtoint(i32** @first to i64),i64 ptrtoint(i16** @twice to i64)) to i32)
@narrow = global i8 trunc (i32 511 to i8)
@label = global i8* blockaddress(@control,%"a")
@text = global [4 x i8] c"a;\5c\0a"

declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare void @llvm.lifetime.start(i64, i8*)
declare !custom !9 external i32 @printf(i8* readonly nocapture %format, ...) nounwind
declare zeroext noundef i8 @takes(%in_attribute* align(4) byval(%in_attribute) noalias, i32) allocsize(1) #7
declare i32 @personality(...)
define void ()* @resolve() { ret void ()* @0 }

define i32 @f(i32, i8* %"p", float %x, i128* %w) #7 noinline section "t" comdat($f) gc "g" prefix i32 1 !custom !{} {
  alloca i64
  %s = alloca {i8}, i32 1
  %t = alloca i8, i32 4, addrspace(0)
  load i128,i128 * %w, !later !8, !custom !9, !invariant.load !{}
  store volatile i64 1, i64* %2
  %c = cmpxchg weak i64* %2, i64 0, i64 1 syncscope ( "agent" ) acq_rel monotonic
  atomicrmw add i64* %2, i64 1 seq_cst
  %e = extractvalue {i64,i1} %c,1
  add nsw nuw i32 %0,4294967295
  %y = fadd nsz nnan float %x,1.0
  %z = fmul nnan ninf nsz arcp contract afn reassoc float %y, %y
  %v = shufflevector <2 x i8> <i8 1,i8 1>, <2 x i8> undef, <2 x i32> <i32 0,i32 0>
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 0)
  call void @llvm.lifetime.start(i64 4, i8* %t)
  call void () @0() readnone nounwind [ "deopt"(i32 1,i8* %p),"empty"() ]
  tail call i32(i8*,...)@printf(i8* nonnull noundef %p, double 2.5)
  call void asm sideeffect "nop","~{memory}"()
  call void null()
  call void bitcast (void ()* ()* @resolve to void ()*)()
  ret i32 %6
  unreachable
}

define void @control(i32 %n) personality i32 (...)* @personality {
"the entry": switch i32 %n, label %a [ i32 1, label %a i32 2, label %b ]
a: %p = phi i32 [0,%"the entry"],[0,%"the entry"],[%n,%b]
  invoke void @0() cold to label %b unwind label %a_label_that_is_long_enough_to_reach_the_comment_column
b: indirectbr i8* null, [ label %a,label %c ]
c: switch i1 0, label %c []
a_label_that_is_long_enough_to_reach_the_comment_column:
  %l = landingpad {i8*,i32} cleanup catch i8* null filter [0 x i8*] zeroinitializer
  resume {i8*,i32} %l
}

define void @funclets() personality i32 (...)* @personality {
  invoke void @0() to label %done unwind label %dispatch
dispatch: %s = catchswitch within none [ label %handler ] unwind label %clean
handler: %h = catchpad within %s [ i8* null,i32 64 ]
  catchret from %h to label %done
clean: %c = cleanuppad within none [ ]
  cleanupret from %c unwind to caller
done: ret void
}

attributes #1 = { "bss-section"="b" }
!named = !{!8}
!empty = !{}
!named = !{!3}
!3 = !{i32 * * @first, %in_metadata* null, float 1.0, i1 1, null, !{!"in;line"}}
!5 = !{!"unused"}
!8 = distinct !{!8, !10}
!9 = !{i8 255}
!10 = !{i8 -1}
