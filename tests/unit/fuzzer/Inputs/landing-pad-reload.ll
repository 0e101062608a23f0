; At -O0, LLVM puts a reload in front of this program's landing pad if a debug record is in force.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-scei-ps4"
define i64 @on_signal.26(i64 %unused, i64 %x) !dbg !9005 {
    #dbg_value(i64 %x, !9007, !DIExpression(), !9006)
    #dbg_value(i64 %unused, !9007, !DIExpression(), !9006)
  call void @note(i64 %x), !dbg !9006
  ret i64 %x, !dbg !9006
}
define  i64 @main(i64 %x, i64 %y) personality ptr @__gxx_personality_v0 !dbg !9008 {
entry:
    #dbg_value(i64 %y, !9010, !DIExpression(), !9009)
    #dbg_value(i64 %x, !9010, !DIExpression(), !9009)
  %a3 = alloca [8 x i8], align 16, !dbg !9009
    #dbg_declare(ptr %a3, !9011, !DIExpression(), !9009)
  store <1 x i64> splat (i64 1), ptr %a3, align 1, !dbg !9009
  br label %head6, !dbg !9009
head6:
  %i10 = phi i64 [ 0, %entry ], [ %i11, %on23 ], !dbg !9009
  %v21 = and i64 %x, 6, !dbg !9009
    #dbg_value(i64 %v21, !9010, !DIExpression(), !9009)
  %c22 = icmp eq i64 %v21, 0, !dbg !9009
    #dbg_value(i1 %c22, !9010, !DIExpression(), !9009)
  invoke void @throw_if(i1 %c22) memory(inaccessiblemem: readwrite) to label %on23 unwind label %pad24, !dbg !9009
pad24:
  %v25 = landingpad { ptr, i32 } cleanup, !dbg !9009
  store ptr @shared, ptr @slot, !dbg !9009
  %v27 = call ptr asm "movabsq $$on_signal.26, $0", "=r"() nounwind, !dbg !9009
    #dbg_value(ptr %v27, !9010, !DIExpression(), !9009)
  %v28 = call i64 %v27(i64 1, i64 %i10), !dbg !9009
    #dbg_value(i64 %v28, !9010, !DIExpression(), !9009)
  call void @note(i64 %v28), !dbg !9009
  resume { ptr, i32 } %v25, !dbg !9009
on23:
  %i11 = add nuw nsw i64 %i10, 1, !dbg !9009
    #dbg_value(i64 %i11, !9010, !DIExpression(), !9009)
  %v29 = icmp ult i64 %i10, 2, !dbg !9009
    #dbg_value(i1 %v29, !9010, !DIExpression(), !9009)
  br i1 %v29, label %head6, label %after8, !dbg !9009
after8:
  ret i64 %x, !dbg !9009
}
!llvm.dbg.cu = !{!9000}
!llvm.module.flags = !{!9002}
!9000 = distinct !DICompileUnit(language: DW_LANG_C99, file: !9001, emissionKind: FullDebug)
!9001 = !DIFile(filename: "program.c", directory: "/")
!9002 = !{i32 2, !"Debug Info Version", i32 3}
!9003 = !DISubroutineType(types: !{})
!9004 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
define void @dump() !dbg !9012 {
  ret void, !dbg !9013
}
!9005 = distinct !DISubprogram(name: "f", file: !9001, type: !9003, spFlags: DISPFlagDefinition, unit: !9000)
!9006 = !DILocation(line: 1, scope: !9005)
!9007 = !DILocalVariable(name: "v2", scope: !9005, type: !9004)
!9008 = distinct !DISubprogram(name: "f", file: !9001, type: !9003, spFlags: DISPFlagDefinition, unit: !9000)
!9009 = !DILocation(line: 1, scope: !9008)
!9010 = !DILocalVariable(name: "v5", scope: !9008, type: !9004)
!9011 = !DILocalVariable(name: "v6", scope: !9008, type: !9004)
!9012 = distinct !DISubprogram(name: "f", file: !9001, type: !9003, spFlags: DISPFlagDefinition, unit: !9000)
!9013 = !DILocation(line: 1, scope: !9012)
!9014 = !DILocalVariable(name: "v9", scope: !9012, type: !9004)
declare void @note(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i32 @__gxx_personality_v0(...)
declare void @throw_if(i1)
@shared = external global [32 x i8], align 16
@slot = external global ptr
