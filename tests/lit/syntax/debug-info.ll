; RUN: optpy -passes=globaldce,deadargelim,dse %s | FileCheck %s

; CHECK: define internal void @f(i32* %0, i32 %1) !dbg !20 {
; CHECK-NEXT: call void @llvm.dbg.value(metadata float* poison, metadata !21, metadata !DIExpression()), !dbg !30
; CHECK-NEXT: tail call void @llvm.dbg.value(metadata i32 %1, metadata !22, metadata !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value)), !dbg !30
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32* %0, metadata !21, metadata !DIExpression()), !dbg !DILocation(line: 3, scope: !20)
; CHECK-NEXT: store i32 %1, i32* %0, !dbg !30
define internal void @f(float* %0, i32* %1, i32 %2) !dbg !20 {
  call void @llvm.dbg.value(metadata float* %0, metadata !21, metadata !DIExpression()), !dbg !30
  %4 = add i32 %2, 4
  tail call void @llvm.dbg.value(metadata i32 %4, metadata !22, metadata !DIExpression()), !dbg !30
  store i32 %4, i32* %1
  call void @llvm.dbg.value(metadata i32* %1, metadata !21, metadata !DIExpression()), !dbg !DILocation(line: 3, scope: !20)
  store i32 %2, i32* %1, !dbg !30
  ret void
}

define internal void @gone() !dbg !40 {
  call void @llvm.dbg.label(metadata !41), !dbg !DILocation(line: 9, scope: !40)
  ret void
}

define void @main(i32* %p, i32 %x) {
  call void @f(float* null, i32* %p, i32 %x)
  ret void
}

; CHECK: declare void @llvm.dbg.value(metadata, metadata, metadata)
; CHECK-NOT: llvm.dbg.label
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)

; CHECK: !20 = distinct !DISubprogram(name: "f", isLocal: true, isDefinition: true, unit: !10, type: [[TYPE:![0-9]+]])
; CHECK-NOT: gone
; CHECK: [[TYPE]] = !DISubroutineType(cc: DW_CC_nocall, types: !13)
!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!1}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C99, file: !11, emissionKind: FullDebug)
!11 = !DIFile(filename: "f.c", directory: "/")
!12 = !DISubroutineType(types: !13)
!13 = !{null}
!20 = distinct !DISubprogram(name: "f", isLocal: true, isDefinition: true, unit: !10, type: !12)
!21 = !DILocalVariable(name: "p", scope: !20)
!22 = !DILocalVariable(name: "sum", scope: !20)
!30 = !DILocation(line: 2, scope: !20)
!40 = distinct !DISubprogram(name: "gone", unit: !10, type: !12)
!41 = !DILabel(scope: !40, name: "gone", file: !11, line: 9)
