import pytest

import optpy

MALLOC = "declare ptr @malloc(i32)\n"
IN_REGISTER = "declare ptr @malloc(i32 inreg)\n"
OWN_MALLOC = "define ptr @malloc(i32 %n) { ret ptr null }\n"
GRAB = 'ptr @grab(i32 %n) allockind("alloc,uninitialized") "alloc-variant-zeroed"="zeroed"'
ZEROED = 'ptr @zeroed(i32 %n) allockind("alloc,zeroed")'
BODY = " { ret ptr null }\n"
CALL = "ptr @malloc(i32 %n)"


def registers(count):
    return f'!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"NumRegisterParameters", i32 {count}}}'


def optimized(rest, call, layout=""):
    module = optpy.parse(f"""
        target datalayout = "p:32:32{layout}"
        {rest}
        define ptr @f(i32 %n) {{
          %p = call {call}
          call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
          ret ptr %p
        }}""")
    optpy.run(module, "dse")
    optpy.verify(module)
    return str(module)


@pytest.mark.parametrize(
    ("rest", "call", "new_call", "declaration"),
    [
        (MALLOC, CALL, "ptr @calloc(i32 1, i32 %n)", "@calloc(i32 noundef, i32 noundef)"),
        (
            IN_REGISTER + registers(3),
            "ptr @malloc(i32 inreg %n)",
            "ptr @calloc(i32 inreg 1, i32 inreg %n)",
            "@calloc(i32 inreg noundef, i32 inreg noundef)",
        ),
        (
            IN_REGISTER + registers(1),
            "ptr @malloc(i32 inreg %n)",
            "ptr @calloc(i32 inreg 1, i32 %n)",
            "@calloc(i32 inreg noundef, i32 noundef)",
        ),
        (
            "declare ptr @malloc(i32 signext)",
            "ptr @malloc(i32 signext %n)",
            "ptr @calloc(i32 signext 1, i32 signext %n)",
            "@calloc(i32 noundef signext, i32 noundef signext)",
        ),
        (
            "declare arm_aapcs_vfpcc ptr @malloc(i32)",
            "arm_aapcs_vfpcc " + CALL,
            "arm_aapcs_vfpcc ptr @calloc(",
            "declare arm_aapcs_vfpcc noalias noundef ptr @calloc(",
        ),
        (
            "declare " + GRAB.replace("i32", "i32 zeroext"),
            "ptr @grab(i32 zeroext %n)",
            "ptr @zeroed(i32 zeroext %n)",
            "declare ptr @zeroed(i32 zeroext)",
        ),
        (
            f"define internal {GRAB}{BODY}define internal {ZEROED}{BODY}",
            "ptr @grab(i32 %n)",
            "ptr @zeroed(i32 %n)",
            "define internal ptr @zeroed(",
        ),
    ],
)
def test_the_new_call_passes_arguments_as_the_old_one_did(rest, call, new_call, declaration):
    text = optimized(rest, call)
    assert f"call {new_call}" in text
    assert declaration in text


def test_a_declaration_is_in_the_address_space_of_the_program():
    assert "call addrspace(1) ptr @calloc(" in optimized(MALLOC, CALL, "-P1")


@pytest.mark.parametrize(
    ("rest", "call"),
    [
        (IN_REGISTER, "ptr @malloc(i32 inreg %n)"),
        (MALLOC + registers(3), CALL),
        (
            IN_REGISTER + "declare ptr @calloc(i32, i32)\n" + registers(3),
            "ptr @malloc(i32 inreg %n)",
        ),
        (MALLOC + "declare extern_weak ptr @calloc(i32, i32)", CALL),
        (MALLOC + 'declare ptr @calloc(i32 "liveoncall", i32)', CALL),
        (MALLOC + '"wasm-import-module"="host"', CALL),
        (OWN_MALLOC, CALL),
        (OWN_MALLOC + "declare ptr @calloc(i32, i32)", CALL),
        (
            MALLOC + "define ptr @calloc(i32 %a, i32 %n) {\n%p = call ptr @f(i32 %n)\nret ptr %p }",
            CALL,
        ),
        (f"define internal {GRAB}{BODY}", "ptr @grab(i32 %n)"),
    ],
)
def test_no_call_is_made_that_may_be_missing_mismatched_or_recursive(rest, call):
    assert "call void @llvm.memset" in optimized(rest, call)


def test_the_zeroed_variant_gets_an_argument_that_the_allocator_ignores():
    module = optpy.parse("""
        declare ptr @zeroed(i64, i64) allockind("alloc,zeroed")
        define ptr @grab(i64 %n, i64 %align) allockind("alloc") "alloc-variant-zeroed"="zeroed" {
          %p = call ptr @zeroed(i64 %n, i64 16)
          ret ptr %p
        }
        define ptr @f(i64 %n) {
          %p = call ptr @grab(i64 %n, i64 8)
          call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
          ret ptr %p
        }""")
    optpy.run(module, "deadargelim,dse")
    assert "@zeroed(i64 %n, i64 8)" in str(module["f"])
