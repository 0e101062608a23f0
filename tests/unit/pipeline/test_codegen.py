"""Object files and assembly: they link and run, follow the module's flags, or are refused."""

import platform
import re
import sys
import warnings

import pytest

import optpy
from optpy.errors import OutputError, PipelineError
from optpy.pipeline.codegen import Target, generate_code
from tests.support import essence, run, tool

X86 = "x86_64-unknown-linux-gnu"
on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="runs or assembles x86-64"
)
ADDRESS = "@v = dso_local global i32 1\ndefine ptr @f() { ret ptr @v }\n"
PIC = {"PIC Level": "i32 2"}


def module(body, triple=X86, flags=None):
    nodes = [f'!{{i32 1, !"{name}", {value}}}' for name, value in (flags or {}).items()]
    listed = ", ".join(f"!{index}" for index in range(len(nodes)))
    body += f"\n!llvm.module.flags = !{{{listed}}}\n"
    body += "".join(f"!{index} = {node}\n" for index, node in enumerate(nodes))
    return optpy.parse(f'target triple = "{triple}"\n{body}')


def assembly(given, warn=pytest.fail, **target):
    return generate_code(given, "asm", Target(**target), warn).decode()


def output_of(tmp_path, *modules, compiler="cc", filetype="obj"):
    paths = [tmp_path / f"{n}.{'o' if filetype == 'obj' else 's'}" for n in range(len(modules))]
    for path, each in zip(paths, modules, strict=True):
        path.write_bytes(generate_code(each, filetype, Target(), pytest.fail))
    run(tool(compiler), *paths, "-Wl,--gc-sections", "-o", tmp_path / "program")
    return run(tmp_path / "program").stdout


def printers(letters):
    return "declare i32 @putchar(i32)\n" + "".join(
        f"define internal void @print_{c}() {{\ncall i32 @putchar(i32 {ord(c)})\nret void }}\n"
        for c in letters
    )


def structors(kind, *entries):
    """Each entry is a letter, its priority and its key."""
    rows = (f"{{i32, ptr, ptr}} {{i32 {p}, ptr @print_{f}, ptr {key}}}" for f, p, key in entries)
    array = f"[{len(entries)} x {{i32, ptr, ptr}}] [{', '.join(rows)}]"
    return f"@llvm.global_{kind} = appending global {array}\n"


MAIN = "define i32 @main() {\ncall i32 @putchar(i32 45)\nret i32 0 }\n"
SHARED = "$key = comdat any\n@key = linkonce_odr global i32 0, comdat\n"
ORDERED = (
    printers("abcdewxyz")
    + SHARED
    + "@elsewhere = external global i32\n"
    + structors(
        "ctors",
        ("c", 65535, "null"),
        ("b", 1000, "null"),
        ("d", 65535, "@key"),
        ("w", 65535, "@elsewhere"),
        ("e", 65535, "null"),
        ("a", 200, "null"),
    )
    + structors("dtors", ("z", 200, "null"), ("y", 65535, "null"), ("x", 65535, "null"))
    + MAIN
)


@on_x86_linux
@pytest.mark.parametrize("filetype", ["obj", "asm"])
def test_structors_run_by_priority_and_then_in_the_order_of_the_list(tmp_path, filetype):
    assert output_of(tmp_path, module(ORDERED, flags=PIC), filetype=filetype) == "abcde-xyz"


def test_elf_has_init_arrays_and_the_module_is_left_unchanged():
    given = module(ORDERED)
    before = str(given)
    sections = set(re.findall(r"\.section\s+(\.(?:\w+_array|[cd]tors)[.\d]*)", assembly(given)))
    suffixes = {".init_array": ("", ".200", ".1000"), ".fini_array": ("", ".200")}
    assert sections == {base + each for base in suffixes for each in suffixes[base]}
    assert str(given) == before


@on_x86_linux
@pytest.mark.parametrize(
    ("key", "printed"), [(SHARED, "a-"), ("@key = internal global i32 0\n", "aa-")]
)
def test_a_constructor_runs_once_for_each_copy_of_its_key(tmp_path, key, printed):
    text = printers("a") + key + structors("ctors", ("a", 65535, "@key"))
    assert output_of(tmp_path, module(text + MAIN, flags=PIC), module(text, flags=PIC)) == printed


@pytest.mark.parametrize(
    ("triple", "emitted"),
    [
        ("arm64-apple-macosx13", "abc"),
        ("x86_64-pc-windows-msvc", "bca"),
        ("wasm32-unknown-wasi", "bca"),
        ("x86_64-w64-windows-gnu", "cba"),
    ],
)
def test_other_formats_list_constructors_as_their_runtime_walks_them(triple, emitted):
    """Except on Mach-O, `a` is in a section of its own, which the linker sorts."""
    entries = ("b", 65535, "null"), ("c", 65535, "null"), ("a", 200, "null")
    text = assembly(module(printers("abc") + structors("ctors", *entries), triple))
    assert "".join(re.findall(r"\.(?:quad|int32)\s+_?print_(\w)", text)) == emitted


@pytest.mark.parametrize(
    ("flags", "model", "instruction"),
    [
        ({}, "", "movl\t$v"),
        ({"PIC Level": "i32 0"}, "", "movl\t$v"),
        (PIC, "", "leaq"),
        ({"PIC Level": "i32 0", "PIE Level": "i32 2"}, "", "leaq"),
        (PIC, "static", "movl\t$v"),
        ({}, "pic", "leaq"),
        ({"Code Model": "i32 4"}, "", "movabsq"),
        ({"Code Model": "i32 2"}, "", "movq\t$v"),
    ],
)
def test_addresses_follow_the_relocation_and_code_models(flags, model, instruction):
    assert instruction in assembly(module(ADDRESS, flags=flags), relocation_model=model)


def test_only_variables_above_the_threshold_are_large():
    flags = {"Code Model": "i32 3", "Large Data Threshold": "i64 64"}
    text = assembly(module(ADDRESS + "@big = global [65 x i8] zeroinitializer", flags=flags))
    assert ".lbss" in text
    assert ".ldata" not in text


def test_the_float_abi_reaches_the_elf_header():
    body = "define double @f(double %x) { ret double %x }"
    given = module(body, "riscv64-unknown-linux-gnu", {"target-abi": '!"lp64d"'})
    e_flags, double_float = generate_code(given, "obj", Target(), pytest.fail)[48], 4
    assert e_flags & 6 == double_float


def test_features_that_all_functions_share_reach_the_build_attributes():
    body = 'define void @f() "target-cpu"="cortex-m4" "target-features"="+vfp4d16sp" { ret void }'
    assert ".fpu\tfpv4-sp-d16" in assembly(module(body, "thumbv7em-unknown-none-eabihf"))


def test_powerpc_keeps_its_abi_and_default_code_model():
    layout = "E-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
    text = assembly(
        module(f'target datalayout = "{layout}"\n{ADDRESS}', "powerpc64-unknown-linux-gnu")
    )
    assert ".abiversion 2" in text
    assert "v@toc@ha" in text


ADD = """define <8 x float> @add(<8 x float> %x) ATTRIBUTES {
  %y = fadd <8 x float> %x, %x
  ret <8 x float> %y }"""


@pytest.mark.parametrize(
    ("attributes", "target", "has_avx"),
    [
        ("", {}, False),
        ("", {"cpu": "haswell"}, True),
        ("", {"cpu": "haswell", "features": "-avx"}, False),
        ('"target-cpu"="x86-64"', {"cpu": "haswell"}, False),
        ('"target-features"="+sse2,-avx"', {"features": "avx"}, True),
    ],
)
def test_the_processor_flags_act_as_in_llc(attributes, target, has_avx):
    assert ("ymm" in assembly(module(ADD.replace("ATTRIBUTES", attributes)), **target)) == has_avx


def test_the_features_of_one_function_do_not_reach_another():
    fast = ADD.replace("ATTRIBUTES", '"target-features"="+avx"').replace("@add", "@fast")
    text = assembly(module(fast + ADD.replace("ATTRIBUTES", "")))
    assert "ymm" not in text.partition("\nadd:")[2]


@on_x86_linux
def test_the_native_processor_and_triple(tmp_path):
    given = optpy.parse("define i32 @main() { ret i32 7 }")
    (tmp_path / "a.o").write_bytes(generate_code(given, "obj", Target("native"), pytest.fail))
    run(tool("cc"), tmp_path / "a.o", "-o", tmp_path / "a")
    assert run(tmp_path / "a", check=False).returncode == 7


def test_unknown_settings_are_named():
    with pytest.raises(PipelineError, match="no processor 'pentium9' for x86_64"):
        assembly(module(ADDRESS), cpu="pentium9")
    with pytest.raises(PipelineError, match="no relocation model 'ropi'"):
        assembly(module(ADDRESS), relocation_model="ropi")
    said = []
    assembly(module(ADDRESS), said.append, features="+avx9")
    assert len(said) == 1
    assert "'+avx9' is not a recognized feature" in said[0]


def test_llvms_passes_get_the_processor_as_in_opt():
    text = str(module(ADD.replace("ATTRIBUTES", '"target-features"="+sse2"') + "declare void @g()"))
    flags = "-mcpu=haswell", "-mattr=FMA,-bmi"
    expected = run(tool("opt-22"), "-S", "-passes=sroa,sroa", *flags, input=text).stdout
    given = optpy.parse(text)
    for _ in range(2):
        optpy.run(given, "sroa", options={"mcpu": "haswell", "mattr": "FMA,-bmi"})
    assert essence(str(given)) == essence(expected)


def test_llvms_passes_need_a_target_for_the_processor():
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        optpy.run(optpy.parse(ADDRESS), "sroa", options={"mcpu": "haswell"})
    assert "without a target" in str(said[0].message)


@on_x86_linux
def test_module_level_and_inline_assembly(tmp_path):
    body = """module asm ".text; letter: movl $65, %eax; ret"
    declare i32 @letter()
    declare i32 @putchar(i32)
    define i32 @main() {
      %a = call i32 @letter()
      %b = call i32 asm "incl $0", "=r,0"(i32 %a)
      call i32 @putchar(i32 %b)
      ret i32 0 }"""
    assert output_of(tmp_path, module(body, flags=PIC)) == "B"


def with_personality(name):
    return f"""declare i32 @{name}(...)
    define void @f() personality ptr @{name} {{
      invoke void @f() to label %done unwind label %caught
    caught:
      landingpad {{ptr, i32}} cleanup
      ret void
    done:
      ret void }}"""


OLD_LAYOUT = 'target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"\n'
REFUSED = [
    (X86, OLD_LAYOUT + "%S = type {i8, i128}\n@v = external global %S", "disagree on the type %S"),
    (X86, 'target datalayout = "e-p:32:32"', "disagree on the type ptr"),
    (X86, 'target datalayout = "E"', "disagree on the byte order"),
    pytest.param(X86, 'module asm "frobnicate"', "mnemonic 'frobnicate'", marks=on_x86_linux),
    pytest.param(
        X86,
        'define void @f() { call void asm sideeffect "frobnicate", ""() ret void }',
        "mnemonic 'frobnicate'",
        marks=on_x86_linux,
    ),
    ("riscv64-linux-gnu", 'module asm "nop"', "an assembler only for this machine"),
    ("m68k-linux-gnu", ADDRESS, "no code generator for the target m68k"),
    ("nvptx64-nvidia-cuda", "", "can't emit a file of this type"),
    ("aarch64-linux-android21", "@t = thread_local global i32 0", "@t .* emulated TLS"),
    (X86, with_personality("__gxx_personality_sj0"), "@f needs setjmp/longjmp"),
    ("wasm32-wasi", with_personality("__gxx_personality_v0"), "@f needs WebAssembly's"),
    (
        X86,
        '@n = constant [1 x i8] c"f"\ndefine void @f() {\n'
        "call void @llvm.instrprof.increment(ptr @n, i64 0, i32 1, i32 0)\nret void }",
        "LLVM's pass 'instrprof'",
    ),
    (
        X86,
        'define i1 @f(ptr %p) { %t = call i1 @llvm.type.test(ptr %p, metadata !"A") ret i1 %t }',
        "@f checks control-flow integrity",
    ),
]


@pytest.mark.parametrize(("triple", "body", "cause"), REFUSED)
def test_what_cannot_be_compiled_is_named(triple, body, cause):
    with pytest.raises(OutputError, match=cause) as refusal:
        generate_code(module(body, triple), "obj", Target(), pytest.fail)
    assert "exit status" not in str(refusal.value)


def test_what_an_older_clang_emits_compiles_without_a_warning():
    body = "@v = global {i8, [15 x i8], i128} zeroinitializer\n"
    body += 'define void @f() "target-features"="-avx512er" { ret void }'
    assert ".size\tv, 32" in assembly(module(OLD_LAYOUT + body))


def test_the_file_symbol_names_the_input(tmp_path):
    (tmp_path / "input.ll").write_text(f'target triple = "{X86}"')
    assert re.search(r'\.file\t".*input\.ll"', assembly(optpy.load(tmp_path / "input.ll")))


def test_native_tls_is_not_refused():
    assert ".tbss" in assembly(module("@t = thread_local global i32 0", "aarch64-linux-android29"))


PROGRAM = """
#include <coroutine>
extern "C" int printf(const char *, ...);
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
struct Shape { virtual int unused() { return 0; } virtual int sides() { return 0; } };
struct Square : Shape { int sides() override { throw 4; } };
thread_local int seen = 1;
Task count(Shape *shape) {
  try { shape->sides(); } catch (int sides) { printf("%d", sides + seen); }
  co_return;
}
int main() { Square square; count(&square).handle.resume(); }
"""


@on_x86_linux
@pytest.mark.parametrize("vtables", [[], ["-fexperimental-relative-c++-abi-vtables", "-fno-rtti"]])
def test_coroutines_virtual_calls_exceptions_and_tls_straight_from_clang(tmp_path, vtables):
    flags = "-std=c++20 -O1 -flto -fvisibility=hidden -fvirtual-function-elimination".split()
    flags += "-Xclang -disable-llvm-passes -S -emit-llvm -xc++ - -o -".split()
    text = run(tool("clang-22"), *vtables, *flags, input=PROGRAM).stdout
    assert "presplitcoroutine" in text
    assert "llvm.type.checked.load" in text
    assert output_of(tmp_path, optpy.parse(text), compiler="c++") == "5"
