; ModuleID = '<stdin>'
source_filename = "inventory.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.item = type { i64, i64 }

@.str = private unnamed_addr constant [5 x i8] c"bolt\00", align 1
@.str.1 = private unnamed_addr constant [4 x i8] c"nut\00", align 1
@.str.2 = private unnamed_addr constant [7 x i8] c"washer\00", align 1
@legacy_names = internal constant [3 x ptr] [ptr @.str, ptr @.str.1, ptr @.str.2], align 16
@.str.3 = private unnamed_addr constant [4 x i8] c"%s\0A\00", align 1
@.str.4 = private unnamed_addr constant [25 x i8] c"%ld in stock, worth %ld\0A\00", align 1

; Function Attrs: nounwind uwtable
define internal void @print_legacy(i32 noundef %code) #0 !dbg !12 {
entry:
  %idxprom = sext i32 %code to i64, !dbg !15
  %arrayidx = getelementptr inbounds [3 x ptr], ptr @legacy_names, i64 0, i64 %idxprom, !dbg !15
  %0 = load ptr, ptr %arrayidx, align 8, !dbg !15, !tbaa !16
  %call = call i32 (ptr, ...) @printf(ptr noundef @.str.3, ptr noundef %0), !dbg !19
  ret void, !dbg !20
}

declare !dbg !21 i32 @printf(ptr noundef, ...) #1

; Function Attrs: nounwind uwtable
define internal void @print_all_legacy() #0 !dbg !22 {
entry:
  call void @print_legacy(i32 noundef 0), !dbg !23
  call void @print_legacy(i32 noundef 1), !dbg !24
  ret void, !dbg !25
}

; Function Attrs: nounwind uwtable
define internal i64 @report(ptr noundef %item, i32 noundef %verbosity) #0 !dbg !26 {
entry:
  %count = getelementptr inbounds nuw %struct.item, ptr %item, i32 0, i32 0, !dbg !27
  %0 = load i64, ptr %count, align 8, !dbg !27, !tbaa !28
  %count1 = getelementptr inbounds nuw %struct.item, ptr %item, i32 0, i32 0, !dbg !31
  %1 = load i64, ptr %count1, align 8, !dbg !31, !tbaa !28
  %price = getelementptr inbounds nuw %struct.item, ptr %item, i32 0, i32 1, !dbg !32
  %2 = load i64, ptr %price, align 8, !dbg !32, !tbaa !33
  %mul = mul nsw i64 %1, %2, !dbg !34
  %call = call i32 (ptr, ...) @printf(ptr noundef @.str.4, i64 noundef %0, i64 noundef %mul), !dbg !35
  %count2 = getelementptr inbounds nuw %struct.item, ptr %item, i32 0, i32 0, !dbg !36
  %3 = load i64, ptr %count2, align 8, !dbg !37, !tbaa !28
  ret i64 %3, !dbg !38
}

; Function Attrs: nounwind uwtable
define dso_local i32 @main() #0 !dbg !39 {
entry:
  %bolts = alloca %struct.item, align 8
  call void @llvm.lifetime.start.p0(ptr %bolts) #3, !dbg !40
  %0 = getelementptr inbounds i8, ptr %bolts, i64 0, !dbg !41
  store i64 -6148914691236517206, ptr %0, align 8, !dbg !42, !annotation !43
  %1 = getelementptr inbounds i8, ptr %bolts, i64 8, !dbg !41
  store i64 -6148914691236517206, ptr %1, align 8, !dbg !42, !annotation !43
  %count = getelementptr inbounds nuw %struct.item, ptr %bolts, i32 0, i32 0, !dbg !44
  store i64 12, ptr %count, align 8, !dbg !45, !tbaa !28
  %price = getelementptr inbounds nuw %struct.item, ptr %bolts, i32 0, i32 1, !dbg !46
  store i64 3, ptr %price, align 8, !dbg !47, !tbaa !33
  %call = call i64 @report(ptr noundef %bolts, i32 noundef 2), !dbg !48
  call void @llvm.lifetime.end.p0(ptr %bolts) #3, !dbg !49
  ret i32 0, !dbg !50
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "inventory.c", directory: ".", checksumkind: CSK_MD5, checksum: "e73c58e7e2ed75ec912d279e9b7227ae")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "print_legacy", scope: !1, file: !1, line: 15, type: !13, scopeLine: 15, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 15, column: 46, scope: !12)
!16 = !{!17, !17, i64 0}
!17 = !{!"p1 omnipotent char", !18, i64 0}
!18 = !{!"any pointer", !10, i64 0}
!19 = !DILocation(line: 15, column: 31, scope: !12)
!20 = !DILocation(line: 15, column: 67, scope: !12, atomGroup: 1, atomRank: 1)
!21 = !DISubprogram(name: "printf", scope: !1, file: !1, line: 7, type: !13, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!22 = distinct !DISubprogram(name: "print_all_legacy", scope: !1, file: !1, line: 17, type: !13, scopeLine: 17, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!23 = !DILocation(line: 18, column: 3, scope: !22)
!24 = !DILocation(line: 19, column: 3, scope: !22)
!25 = !DILocation(line: 20, column: 1, scope: !22, atomGroup: 1, atomRank: 1)
!26 = distinct !DISubprogram(name: "report", scope: !1, file: !1, line: 22, type: !13, scopeLine: 22, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!27 = !DILocation(line: 23, column: 45, scope: !26)
!28 = !{!29, !30, i64 0}
!29 = !{!"item", !30, i64 0, !30, i64 8}
!30 = !{!"long", !10, i64 0}
!31 = !DILocation(line: 23, column: 58, scope: !26)
!32 = !DILocation(line: 23, column: 72, scope: !26)
!33 = !{!29, !30, i64 8}
!34 = !DILocation(line: 23, column: 64, scope: !26)
!35 = !DILocation(line: 23, column: 3, scope: !26)
!36 = !DILocation(line: 24, column: 16, scope: !26)
!37 = !DILocation(line: 24, column: 16, scope: !26, atomGroup: 1, atomRank: 2)
!38 = !DILocation(line: 24, column: 3, scope: !26, atomGroup: 1, atomRank: 1)
!39 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 27, type: !13, scopeLine: 27, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!40 = !DILocation(line: 28, column: 3, scope: !39)
!41 = !DILocation(line: 28, column: 15, scope: !39)
!42 = !DILocation(line: 28, column: 15, scope: !39, atomGroup: 1, atomRank: 1)
!43 = !{!"auto-init"}
!44 = !DILocation(line: 29, column: 9, scope: !39)
!45 = !DILocation(line: 29, column: 15, scope: !39, atomGroup: 2, atomRank: 1)
!46 = !DILocation(line: 30, column: 9, scope: !39)
!47 = !DILocation(line: 30, column: 15, scope: !39, atomGroup: 3, atomRank: 1)
!48 = !DILocation(line: 31, column: 3, scope: !39)
!49 = !DILocation(line: 33, column: 1, scope: !39)
!50 = !DILocation(line: 32, column: 3, scope: !39, atomGroup: 5, atomRank: 1)
