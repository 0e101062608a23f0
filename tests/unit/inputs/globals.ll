; Every kind of global, constant and attribute.
source_filename = "a \22quoted\22 caf\C3\A9"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
module asm "\09ret"

%opaque = type opaque
%"with space" = type { ptr addrspace(3), <2 x half>, target("spirv.Image", float, 1, 0) }

$group = comdat largest
$own = comdat any

@0 = private unnamed_addr constant [8 x i8] c"@x\00\\\22, !", align 1
@own = linkonce_odr hidden thread_local(initialexec) global i1 true, comdat
@"a b" = weak dllexport addrspace(2) externally_initialized global i128 -1, section "s, align 4", partition "p", comdat($group), align 32, !note !0 #0
@outside = external dso_local local_unnamed_addr constant %opaque, code_model "large"
@maybe = extern_weak protected global { i8 }, no_sanitize_address
@floats = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 1.0, bfloat 0xR3F80, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000004000000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@nested = thread_local global <{ [2 x <2 x i8>], {} }> <{ [2 x <2 x i8>] [<2 x i8> <i8 1, i8 undef>, <2 x i8> zeroinitializer], {} {} }>
@cast = global ptr addrspace(1) addrspacecast (ptr @0 to ptr addrspace(1))
@slot = global ptr getelementptr inbounds inrange(-2, 6) ([8 x i8], ptr @0, i32 0, i32 2)
@relative = global i32 trunc (i64 sub nuw (i64 ptrtoint (ptr dso_local_equivalent @resolver to i64), i64 ptrtoint (ptr no_cfi @resolver to i64)) to i32)
@signed = global ptr ptrauth (ptr @resolver, i32 0, i64 12, ptr @signed)
@label = global ptr blockaddress(@decorated, %1)

@alias = internal alias i8, ptr @0
@inside = alias i8, getelementptr (i8, ptr addrspace(2) @"a b", i64 1)
@recast = alias i8, addrspacecast (ptr @0 to ptr addrspace(4))
@chosen = weak_odr ifunc void (), ptr @resolver

declare !note !0 extern_weak noalias ptr @allocate(i64 allocalign, i64) allocsize(0,1) allockind("alloc,zeroed") "alloc-family"="x"
declare void @effects(ptr captures(address_is_null, ret: address, provenance) initializes((0, 4), (8, 12)), float nofpclass(nan ninf), ptr captures(ret: address) dereferenceable(8)) memory(read, argmem: readwrite, inaccessiblemem: none) uwtable(sync) vscale_range(1,16) alignstack(16)
declare amdgpu_kernel void @kernel(%"with space") addrspace(5)
declare void @nothing() memory(none)

define ptr @resolver() {
  ret ptr null
}

define internal x86_stdcallcc void @decorated() unnamed_addr section "text" comdat($group) align 64 gc "shadow-stack" prefix i32 7 prologue [1 x i8] c"\90" personality ptr @resolver !note !1 {
  br label %1
1:
  br label %named
named:
  ret void
}

attributes #0 = { "bss-section"="zeros" }

!odd\20name = !{!0, !1}
!empty = !{}
!0 = !{ptr @alias, null, !"text\0A", double 2.5, !1}
!1 = distinct !{!1, ptr blockaddress(@decorated, %named)}
