; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; RUN: optpy -dse -aggressive -debug-counter=dse-split-fill=1000 %s | FileCheck %s --check-prefix=WHOLE
; RUN: optpy -dse -aggressive -pass-remarks=dse -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; A memset loses a long dead middle, and any memory intrinsic loses its dead ends.

; The pieces keep the alignment, and only the first is still dereferenceable for 256 bytes.
; CHECK-LABEL: @split(
; CHECK: memset.p0.i64(ptr align 8 dereferenceable(256) %p, i8 0, i64 16, i1 false), !annotation
; CHECK-NEXT: %[[REST:.*]] = getelementptr inbounds i8, ptr %p, i64 208
; CHECK-NEXT: memset.p0.i64(ptr align 8 %[[REST]], i8 0, i64 48, i1 false), !annotation
; WHOLE-LABEL: @split(
; WHOLE: i8 0, i64 256
; WHOLE-LABEL: @short_gap(
; REMARK: only bytes 0-15, 208-255 are live
define void @split(ptr %p, ptr noalias %q) {
  %p.12 = getelementptr i8, ptr %p, i64 12
  call void @llvm.memset.p0.i64(ptr align 8 dereferenceable(256) %p, i8 0, i64 256, i1 false), !annotation !7
  call void @llvm.memcpy.p0.p0.i64(ptr %p.12, ptr %q, i64 200, i1 false)
  ret void
}

; CHECK-LABEL: @short_gap(
; CHECK: i8 0, i64 256
define void @short_gap(ptr %p, ptr noalias %q) {
  %p.12 = getelementptr i8, ptr %p, i64 12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p.12, ptr %q, i64 63, i1 false)
  ret void
}

; CHECK-LABEL: @small_code(
; CHECK: i8 0, i64 256
define void @small_code(ptr %p, ptr noalias %q) optsize {
  %p.12 = getelementptr i8, ptr %p, i64 12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p.12, ptr %q, i64 200, i1 false)
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: i8 0, i64 256
define void @volatile(ptr %p, ptr noalias %q) {
  %p.12 = getelementptr i8, ptr %p, i64 12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 256, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %p.12, ptr %q, i64 200, i1 false)
  ret void
}

; Both pointers move, and the source is less aligned than it was.
; CHECK-LABEL: @copy(
; CHECK: %[[TO:.*]] = getelementptr inbounds i8, ptr %a, i64 20
; CHECK-NEXT: %[[FROM:.*]] = getelementptr inbounds i8, ptr %q, i64 20
; CHECK-NEXT: memmove.p0.p0.i64(ptr align 4 %[[TO]], ptr align 4 %[[FROM]], i64 4, i1 false){{$}}
; REMARK: cut 60 bytes off
define i16 @copy(ptr %q) {
  %a = alloca [64 x i8], align 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %a, ptr align 16 dereferenceable(64) %q, i64 64, i1 false), !tbaa.struct !8
  %a.21 = getelementptr i8, ptr %a, i64 21
  %v = load i16, ptr %a.21, align 1
  ret i16 %v
}

; CHECK-LABEL: @tracked(
; CHECK: i8 0, i64 8, i1 false), !DIAssignID ![[ID:[0-9]+]]
; CHECK: i8 0, i64 56, i1 false), !DIAssignID ![[ID]]
; CHECK-NEXT: #dbg_assign(i8 0, {{.*}}, ![[ID]], ptr %p,
; CHECK-NEXT: #dbg_assign(i8 0, {{.*}}fragment, 64, 512), {{.*}}, ptr poison,
define void @tracked(ptr %p, ptr noalias %q) !dbg !3 {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 128, i1 false), !DIAssignID !6
    #dbg_assign(i8 0, !5, !DIExpression(), !6, ptr %p, !DIExpression(), !4)
  %p.8 = getelementptr i8, ptr %p, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %p.8, ptr %q, i64 64, i1 false)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "tracked", unit: !0, spFlags: DISPFlagDefinition, type: !DISubroutineType(types: !{}))
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "t", size: 1024))
!6 = distinct !DIAssignID()
!7 = !{!"auto-init"}
!8 = !{i64 0, i64 64, null}
