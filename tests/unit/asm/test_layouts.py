"""Triples, and the data layouts that are inferred from them, doubtful, or unknown."""

import re

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.asm.prepare.triples import normalize_triple
from optpy.errors import OptpyWarning, OutputError

MERGED = "define void @f(ptr %p) {\n  store i32 0, ptr %p\n  store i8 1, ptr %p\n  ret void\n}\n"
# Whether the second field overwrites the word depends on where the layout puts it.
FIELD = """\
%pair = type {{ {first}, {second} }}
@g = global [16 x i32] zeroinitializer, align 16
define i32 @main() {{
  %word = getelementptr [16 x i32], [16 x i32]* @g, i64 0, i64 {word}
  store i32 7, i32* %word, align 4
  %s = bitcast [16 x i32]* @g to %pair*
  %field = getelementptr %pair, %pair* %s, i64 0, i32 1
  store {second} 0, {second}* %field, align 4
  %v = load i32, i32* %word, align 4
  ret i32 %v
}}
"""
WIDE = FIELD.format(first="i64", second="i128", word=7)
X86 = 'target triple = "x86_64-unknown-linux-gnu"\n'


def target_lines(text):
    return re.findall("target .*", text)


@pytest.mark.parametrize(
    "triple",
    "arc csky-unknown-linux dxilv1.3-pc-shadermodel6.3-library m68k-unknown-linux-gnu spir spir64 "
    "tce tcele-pc-windows-msvc xtensa-unknown-elf".split(),
)
def test_a_target_without_a_back_end_has_opts_layout(triple):
    text = f'target triple = "{triple}"\n'
    expected = target_lines(run(tool("opt-22"), "-S", input=text).stdout)
    assert len(expected) == 2
    assert target_lines(str(optpy.parse(text))) == expected


def test_the_inferred_byte_order_decides_a_merge():
    assert "store i32 16777216," in run_optpy("-mtriple=m68k", "-dse", input=MERGED).stdout
    assert "store i32 1," in run_optpy("-mtriple=xtensa", "-dse", input=MERGED).stdout


@pytest.mark.parametrize(
    ("given", "normal"),
    [
        ("x86_64", "x86_64"),
        ("x86_64-linux", "x86_64-unknown-linux"),
        ("linux-gnu-x86_64", "x86_64-unknown-linux-gnu"),
        ("arm-none-eabi", "arm-unknown-none-eabi"),
        ("riscv32-elf", "riscv32-unknown-unknown-elf"),
        ("armv7-linux-androideabi21", "armv7-unknown-linux-android21"),
        ("armv7-suse-linux-gnueabi", "armv7-suse-linux-gnueabihf"),
        ("i686-win32", "i686-unknown-windows-msvc"),
        ("i686-pc-win32-elf", "i686-pc-windows-elf"),
        ("i686-pc-windows-gnu-elf", "i686-pc-windows-gnu-elf"),
        ("i686-w64-mingw32", "i686-w64-windows-gnu"),
        ("x86_64-msys", "x86_64-unknown-windows-cygnus"),
        ("dxil-shadermodel6.3-library", "dxilv1.3-unknown-shadermodel6.3-library"),
    ],
)
def test_a_triple_is_normalized_as_opt_does_it(given, normal):
    assert normalize_triple(given) == normal
    assert f'"{normal}"' in run(tool("opt-22"), "-S", f"-mtriple={given}", input="").stdout


def test_dse_needs_a_known_layout():
    done = run_optpy("-mtriple=kalimba", "-dse", input=MERGED)
    assert "no data layout is known for 'kalimba'" in done.stderr
    assert "store i8 1" in done.stdout
    done = run_optpy("-mtriple=kalimba", "-data-layout=E", "-dse", input=MERGED)
    assert "store i32 16777216," in done.stdout
    assert not done.stderr


def test_a_debug_expression_needs_a_known_layout():
    text = """
    define void @f(ptr %p) !dbg !3 {
      %next = getelementptr ptr, ptr %p, i32 1
      %number = ptrtoint ptr %p to i32
        #dbg_value(ptr %next, !4, !DIExpression(), !5)
        #dbg_value(i32 %number, !4, !DIExpression(), !5)
      ret void
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
    !1 = !DIFile(filename: "a.c", directory: "/")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
    !4 = !DILocalVariable(name: "v", scope: !3)
    !5 = !DILocation(line: 1, scope: !3)
    """
    assert "poison" not in run_optpy("-mtriple=x86_64", "-dce", input=text).stdout
    assert run_optpy("-mtriple=shave", "-dce", input=text).stdout.count("poison") == 2


def test_nothing_has_a_size_under_an_unknown_layout():
    with pytest.warns(OptpyWarning, match="no data layout"):
        module = optpy.parse('target triple = "hsail"')
    assert not module.data_layout.is_sized(optpy.ir.PTR)


@pytest.mark.parametrize(
    "text",
    [X86 + WIDE, FIELD.format(first="i32", second="i64", word=1)],
    ids=["i128 moved in LLVM 18", "the host aligns i64"],
)
def test_old_text_without_a_layout_runs_as_before(text):
    output = run_optpy("-dse", input=text).stdout
    assert "store i32 7" in output
    assert "store i32 7" not in run_optpy("-dse", "-output-syntax=current", input=text).stdout
    assert run(tool("lli-14"), input=output, check=False).returncode == 7


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (X86 + FIELD.format(first="i32", second="i64", word=2), []),
        (FIELD.format(first="i64", second="i64", word=2), []),
        ('target datalayout = "i128:128"\n' + X86 + WIDE, []),
        (X86 + WIDE, ["-data-layout=i128:128"]),
    ],
)
def test_old_text_is_optimized_where_the_layout_is_certain(text, flags):
    assert "store i32 7" not in run_optpy("-dse", *flags, input=text).stdout


def test_passes_that_relied_on_the_new_layout_rule_out_the_old_syntax(tmp_path):
    module, path = optpy.parse(X86 + WIDE), tmp_path / "out.ll"
    assert optpy.run(module, "dse", syntax="current")
    optpy.run(module, "dce")
    with pytest.raises(OutputError, match="relied on LLVM 22's layout of %pair"):
        optpy.save(module, path, syntax="input")
    with pytest.warns(OptpyWarning, match="give `run` the same syntax"):
        optpy.save(module, path)
    assert "-i128:128-" in path.read_text()


@pytest.mark.parametrize(
    "text", [FIELD.format(first="i32", second="i64", word=2), WIDE.replace("i64 7", "i64 0")]
)
def test_the_syntaxes_may_differ_if_no_edit_relied_on_a_doubtful_layout(text, tmp_path):
    module, path = optpy.parse(X86 + text), tmp_path / "out.ll"
    optpy.run(module, "dse", syntax="current")
    optpy.save(module, path, syntax="input")
    assert "%pair* %s" in path.read_text()


def test_opaque_text_may_be_old_too():
    text = X86 + re.sub(r"(\[16 x i32\]|%pair|i32|i128)\*", "ptr", WIDE)
    assert "store i32 7" in run_optpy("-dse", "-output-syntax=input", input=text).stdout
    text += '!llvm.ident = !{!0}\n!0 = !{!"clang version 22.1.0"}\n'
    assert "store i32 7" not in run_optpy("-dse", "-output-syntax=input", input=text).stdout


def test_old_text_is_left_alone_where_opts_layout_is_not_the_targets():
    text = MERGED.replace("ptr", "i32*").replace("i8 1", "i32 1")
    assert "store i32 0" in run_optpy("-mtriple=spir", "-dse", input=text).stdout
    assert "store i32 0" not in run_optpy("-mtriple=spirv32", "-dse", input=text).stdout
