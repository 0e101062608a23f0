"""What older compilers emit, and LLVM 22's parser or verifier refuses."""

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.errors import InputError, VerifyError

PASSES = "-passes=globaldce,deadargelim,dse"
GENERATOR = """
#include <coroutine>
extern "C" int printf(const char *, ...);
struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {decltype(handle)::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int v) { value = v; return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
};
Generator squares() { for (int i = 1; i < 4; i++) co_yield i * i; throw 7; }
int main() {
  auto handle = squares().handle;
  try { for (;; handle.resume()) printf("%d ", handle.promise().value); }
  catch (int thrown) { printf("caught %d", thrown); }
  handle.destroy();
}
"""
COROUTINE = """
@spare = internal global i32 0
define i1 @task(i8* %p) "coroutine.presplit"="0" {
  store i8 0, i8* %p
  store i8 1, i8* %p
  call i1 @llvm.coro.end(i8* null, i1 false)
  %2 = call i1 @llvm.coro.end(i8* null, i1 true)
  %3 = call i1 (i8*, i1, ...) @llvm.coro.end.async(i8* %p, i1 false)
  ret i1 %2
}
declare i1 @llvm.coro.end(i8*, i1)
declare i1 @llvm.coro.end.async(i8*, i1, ...)
"""


def test_the_result_of_coro_end_is_true_outside_the_ramp():
    text = " ".join(str(optpy.parse(COROUTINE)).split())
    assert (
        "call void @llvm.coro.end(ptr null, i1 true, token none) %coro.in.ramp.3 = call i1 "
        "@llvm.coro.is_in_ramp() %2 = xor i1 %coro.in.ramp.3, true"
    ) in text
    assert "{ presplitcoroutine }" in text


def test_an_edited_coroutine_keeps_its_syntax():
    written = run_optpy(PASSES, "-output-syntax=input", input=COROUTINE).stdout
    assert "store i8 0" not in written
    assert written.endswith(COROUTINE[COROUTINE.index("  store i8 1") :])


@pytest.mark.parametrize(("version", "form"), [(14, "-S"), (16, "-c"), (19, "-c")])
def test_coroutines_run(version, form, tmp_path):
    old, new, program = tmp_path / "old", tmp_path / "new.ll", tmp_path / "program"
    flags = "-xc++ -std=c++20 -g -emit-llvm -Xclang -disable-llvm-passes".split()
    run(tool(f"clang++-{version}"), *flags, form, "-", "-o", old, input=GENERATOR)
    run_optpy(PASSES, "-output-syntax=current", "-S", old, "-o", new)
    assert "DICompileUnit" in new.read_text()
    run(tool("clang++-22"), new, "-o", program)
    assert run(program).stdout == "1 4 9 caught 7"


TRANSFER = """
@spare = internal global i32 0
define void @task(i8* %next, i8* %p) "coroutine.presplit"="0" {
  store i8 0, i8* %p
  store i8 1, i8* %p
  %saved = call token @llvm.coro.save(i8* null)
  call void @llvm.coro.resume(i8* %next)
  %how = call i8 @llvm.coro.suspend(token %saved, i1 false)
  switch i8 %how, label %end [
  ]
end:
  %resumed = call i1 @llvm.coro.end(i8* null, i1 false)
  ret void
}
declare token @llvm.coro.save(i8*)
declare void @llvm.coro.resume(i8*)
declare i8 @llvm.coro.suspend(token, i1)
declare i1 @llvm.coro.end(i8*, i1)
"""


def test_symmetric_transfer_stays_a_tail_call():
    assert "call void @llvm.coro.await.suspend.handle(ptr %next, " in str(optpy.parse(TRANSFER))
    written = run_optpy(PASSES, "-output-syntax=input", input=TRANSFER).stdout
    assert written.endswith(TRANSFER[TRANSFER.index("  store i8 1") :])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("end:", "end: store i8 2, i8* %p"),
        ("  %how =", "store i8 2, i8* %p %how ="),
        ("(token %saved", "(token none"),
    ],
)
def test_a_resumption_with_work_after_it_is_no_transfer(old, new):
    assert "await.suspend" not in str(optpy.parse(TRANSFER.replace(old, new)))


def test_a_changed_intrinsic_is_named():
    with pytest.raises(VerifyError, match=r"(?s)llvm\.s390\.vaq.*signature has changed"):
        optpy.parse(
            "declare <16 x i8> @llvm.s390.vaq(<16 x i8>, <16 x i8>)\ndefine void @f(<16 x i8> %a) {"
            "call <16 x i8> @llvm.s390.vaq(<16 x i8> %a, <16 x i8> %a) ret void }"
        )


def naked(triple, parameters="i8* %from, i8* %to", constraints="r,r", before="", convention=""):
    return f"""target triple = "{triple}"
define {convention} void @switch({parameters}) #0 {{
  {before}
  call void asm sideeffect "# $0 $1 $$0", "{constraints}"(i8* %to, i8* %from)
  unreachable
}}
attributes #0 = {{ naked }}"""


@pytest.mark.parametrize(
    ("text", "call"),
    [
        (naked("x86_64-linux", constraints="r,r,~{dirflag}"), '%rsi %rdi $$0", "~{dirflag}"()'),
        (naked("x86_64-pc-windows-msvc"), '%rdx %rcx $$0", ""()'),
        (naked("arm64-apple-macos", "i64, i8* %from, i8* %to"), 'x2 x1 $$0", ""()'),
    ],
)
def test_a_naked_function_finds_its_arguments_in_registers(text, call):
    assert f'asm sideeffect "# {call}' in str(optpy.parse(text))


@pytest.mark.parametrize(
    "text",
    [
        naked("i686-linux"),
        naked("x86_64-linux", convention="win64cc"),
        naked("x86_64-linux", "i8* %from, double, i8* %to"),
        naked("x86_64-linux", constraints="r,r,~{esi}"),
        naked("x86_64-linux", before='call void asm "", ""()'),
    ],
)
def test_an_argument_in_an_unknown_place_is_never_compiled(text):
    done = run(tool("llc-22"), input=str(optpy.parse(text)), check=False)
    assert done.returncode
    assert "constraint '{argument" in done.stderr


def test_other_uses_of_a_naked_functions_argument_are_explained():
    with pytest.raises(VerifyError, match="only as an operand of inline assembly"):
        optpy.parse(naked("x86_64-linux", before="store i8 0, i8* %to"))


KERNELS = """target triple = "spir64"
define spir_kernel void @outer(i32* %p) {
  call spir_kernel void @inner(i32* %p, i32 1)
  ret void
}
"""


def test_a_call_takes_the_convention_of_a_plain_callee():
    assert "call void @inner(" in str(optpy.parse(KERNELS + "declare void @inner(i32*, i32)"))


def test_a_called_kernel_is_outlined():
    inner = "define spir_kernel void @inner(i32* noalias, i32) {\nstore i32 %1, i32* %0 ret void }"
    text = " ".join(str(optpy.parse(KERNELS + inner)).split())
    assert "call spir_func void @inner.body(ptr %p, i32 1)" in text
    assert (
        "define spir_kernel void @inner(ptr noalias %0, i32 %1) { call spir_func void "
        "@inner.body(ptr noalias %0, i32 %1) ret void } define internal spir_func void "
        "@inner.body(ptr noalias %0, i32 %1) { store"
    ) in text


def test_a_kernels_body_keeps_its_attributes():
    inner = "define spir_kernel void @inner(i32*, i32) convergent comdat !arg !{} { ret void }"
    text = str(optpy.parse(f"{KERNELS}$inner = comdat any\n{inner}"))
    assert "@inner.body(ptr %0, i32 %1) #0 {" in text
    assert "#0 = { convergent }" in text


def test_a_statepoint_gets_the_type_of_its_callee():
    name = "@llvm.experimental.gc.statepoint.p0f_isVoidi8f"
    parameters = "(i64, i32, void (i8)*, i32, i32, ...)"
    text = f"""declare token {name}{parameters}
    define void @f(void (i8)* %p) gc "statepoint-example" {{
      call token {parameters} {name}(i64 0, i32 0, void (i8)* %p, i32 1, i32 0, i8 7, i32 0, i32 0)
      ret void
    }}"""
    assert "ptr elementtype(void (i8)) %p" in str(optpy.parse(text))


@pytest.mark.parametrize(
    "inner",
    [
        "declare spir_kernel void @inner(i32*, i32)",
        "define weak spir_kernel void @inner(i32*, i32) { ret void }",
    ],
)
def test_a_call_of_a_kernel_from_elsewhere_is_explained(inner):
    with pytest.raises(VerifyError, match="a kernel that the module defines"):
        optpy.parse(KERNELS + inner)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            '!DISubprogram(name: "variables:", isDefinition: false, variables: !{})',
            "retainedNodes: ",
        ),
        ("!DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !{})", "DW_CC_LLVM_DeviceKernel"),
        ('!DIBasicType(name: "DIFlagTrivial", flags: DIFlagTrivial)', '(name: "DIFlagTrivial")'),
        ('!DIBasicType(name: "e", flags: DIFlagFixedEnum)', "DIFlagEnumClass"),
        ('!DINamespace(name: "n", scope: null, file: !0, line: 2)', '(name: "n", scope: null)'),
        ('!DIModule(scope: null, name: "m", isysroot: "/")', '(scope: null, name: "m")'),
    ],
)
def test_debug_info_is_renamed(old, new):
    assert new in str(optpy.parse(f"!named = !{{!0}}\n!0 = {old}"))


def test_a_vendors_triple_needs_a_layout():
    triple = 'target triple = "air64-apple-macosx14.0.0"\n'
    assert optpy.parse(triple + 'target datalayout = "e"').triple == "air64-apple-macosx14.0.0"
    written = run_optpy("-data-layout=e", "-output-syntax=input", input=triple).stdout
    assert 'target datalayout = "e"' in written
    with pytest.raises(InputError, match=r"unrecognized architecture 'air64'.*-data-layout"):
        optpy.parse(triple)
