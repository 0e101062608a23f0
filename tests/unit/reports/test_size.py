"""`-size-report`: its sizes against LLVM's tools, and its retained sizes against globaldce."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
from random import Random

import pytest
from support import EXAMPLES, OPTPY, run, run_optpy, tool

import optpy
from fuzz.liveness.generator import generate, render
from optpy.analysis.globals import GlobalLiveness
from optpy.cli.size_bars import draw_sizes
from optpy.ir import Null
from optpy.reports.size.objects import ObjectFile
from optpy.reports.size.report import view_of

LINUX = 'target triple = "x86_64-unknown-linux-gnu"\n'
PROGRAM = """
@.str = private unnamed_addr constant [6 x i8] c"hello\\00"
@0 = private global [40 x i8] zeroinitializer
@zeroes = global [1000 x i8] zeroinitializer
@table = internal global [3 x i32] [i32 1, i32 2, i32 3]
@shared = common global [24 x i8] zeroinitializer
@second = alias void (), ptr @main
declare void @use(ptr)
define private void @hidden() {
  call void @use(ptr @0)
  call void @use(ptr @.str)
  ret void
}
define internal void @1() {
  call void @use(ptr @0)
  call void @use(ptr @.str)
  ret void
}
define weak void @twin() {
  call void @use(ptr @0)
  call void @use(ptr @.str)
  ret void
}
define void @"\\01raw"() {
  ret void
}
define void @main() {
  call void @hidden()
  call void @1()
  call void @use(ptr @table)
  ret void
}
"""
ELF = """x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu thumbv7-linux-gnueabihf
    powerpc64-linux-gnu mips-linux-gnu riscv64-linux-gnu""".split()
OTHERS = """x86_64-apple-macosx arm64-apple-macosx i386-apple-macosx x86_64-pc-windows-msvc
    i686-pc-windows-msvc aarch64-pc-windows-msvc x86_64-w64-windows-gnu""".split()


def report_of(text, triple="x86_64-linux-gnu"):
    return optpy.size_report(optpy.parse(f'target triple = "{triple}"\n{text}'))


def by_name(report):
    return {symbol.name: symbol for symbol in report.symbols}


def variables(**sizes):
    return "".join(f"@{name} = global [{n} x i8] zeroinitializer\n" for name, n in sizes.items())


def program_for(triple):
    # WebAssembly has no common symbols.
    return PROGRAM.replace("common ", "") if "wasm" in triple else PROGRAM


@pytest.mark.parametrize("triple", [*ELF, *OTHERS, "wasm32-wasi"])
def test_every_global_is_measured_once(triple):
    report = report_of(program_for(triple), triple)
    found = {symbol.name: (symbol.kind, symbol.size) for symbol in report.symbols}
    code = {name: found.pop(name)[1] for name in ("hidden", "@1", "twin", "\x01raw", "main")}
    assert found == {
        ".str": ("data", 6),
        "@0": ("bss", 40),
        "zeroes": ("bss", 1000),
        "table": ("data", 12),
        "shared": ("bss", 24),
        "second": ("alias", 0),
    }
    assert 0 < code["\x01raw"] <= min(code.values())
    assert abs(code["hidden"] - code["@1"]) < 16 and abs(code["hidden"] - code["twin"]) < 16
    assert code["hidden"] > 10 and report.unattributed["code"] < 64


@pytest.mark.parametrize("triple", [*ELF, "arm64-apple-macosx", "wasm32-wasi"])
def test_sizes_are_those_of_the_object(triple, tmp_path):
    module = optpy.parse(f'target triple = "{triple}"\n{program_for(triple)}')
    before, path = str(module), tmp_path / "a.o"
    report = optpy.size_report(module)
    assert str(module) == before
    optpy.save(module, path, filetype="obj")
    if "apple" not in triple:
        rows = [line.split() for line in run(tool("llvm-nm-22"), "-S", path).stdout.splitlines()]
        sizes = {row[3]: int(row[1], 16) for row in rows if len(row) == 4}
        for name in ("main", "twin", "table", "zeroes"):
            assert by_name(report)[name].size == sizes[name]
    if "wasm" not in triple:
        flags = ["-A"] if "apple" in triple else []
        words = run(tool("llvm-size-22"), *flags, path).stdout.split()
        total = int(words[-1 if flags else -3])
        assert report.total == total + by_name(report)["shared"].size


def test_windows_calling_conventions():
    kinds = ("x86_stdcallcc", "x86_fastcallcc", "x86_vectorcallcc")
    text = "".join(f"define {cc} i32 @{cc}(i32 %x) {{ ret i32 %x }}\n" for cc in kinds)
    text += 'define void @"?f@@YAXXZ"() { ret void }'
    assert [s.size > 0 for s in report_of(text, "i686-pc-windows-msvc").symbols] == [True] * 4


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "x86_64-pc-windows-msvc"])
def test_more_sections_than_a_header_can_count(triple):
    flags, size = ('"ax"', ".size f, 3") if "linux" in triple else ('"xr"', "")
    text = "".join(f".section s{n},{flags}\n.byte 1\n" for n in range(65300))
    text += f".section last,{flags}\n.globl f\nf: .byte 1, 2, 3\n{size}\n"
    done = run(tool("llvm-mc-22"), f"-triple={triple}", "-filetype=obj", input=text.encode())
    file = ObjectFile(done.stdout)
    assert file.symbols[b"f"] == ("code", 3)
    assert sum(section.size for section in file.sections) == 65303


def test_a_coroutine_is_the_sum_of_its_parts(tmp_path):
    source = """#include <coroutine>
        struct T { struct promise_type {
          T get_return_object() { return {}; } std::suspend_always initial_suspend() { return {}; }
          std::suspend_never final_suspend() noexcept { return {}; }
          void return_void() {} void unhandled_exception() {} }; };
        T f() { co_await std::suspend_always{}; }"""
    flags = "-xc++ -std=c++20 -S -emit-llvm -Xclang -disable-llvm-passes -o - -".split()
    module = optpy.parse(run(tool("clang-22"), *flags, input=source).stdout)
    optpy.save(module, tmp_path / "a.o", filetype="obj")
    listed = run(tool("llvm-nm-22"), "-S", tmp_path / "a.o").stdout
    parts = [int(size, 16) for size in re.findall(r"(\w+) [tT] _Z1fv(?:\.[a-z]+)?\n", listed)]
    assert len(parts) > 2 and by_name(optpy.size_report(module))["_Z1fv"].size == sum(parts)


def test_other_object_formats_are_refused():
    with pytest.raises(optpy.OutputError, match="only for ELF, Mach-O, COFF and WebAssembly"):
        report_of("define void @f() { ret void }", "powerpc64-ibm-aix")


class Without(GlobalLiveness):
    """Liveness if one global were never there to be reached."""

    def __init__(self, module, gone):
        self.gone = gone
        super().__init__(module)

    def _mark(self, value, reason):
        if value is not self.gone:
            super()._mark(value, reason)


def test_retained_sizes_on_random_modules():
    """Where an entry needs all of several dependencies, a graph can only give a lower bound."""
    exact = nested = 0
    for seed in range(60):
        text = re.sub(
            r"@llvm.* appending .*", r'\g<0>, section "llvm.metadata"', render(generate(seed))
        )
        module = optpy.parse(
            LINUX + (text.replace(", i32 1, !", ", i32 0, !") if seed % 2 else text)
        )
        symbols = by_name(optpy.size_report(module))
        whole = GlobalLiveness(module)
        is_a_graph = not any(e.needs_all and len(e.dependencies) > 1 for e in whole.entries)
        for name, symbol in symbols.items():
            assert symbol.is_dead == (module.get(name) not in whole)
            if not symbol.is_dead:
                lost = whole.reasons.keys() - Without(module, module.get(name)).reasons.keys()
                size = sum(symbols[each.name].size for each in lost if each.name in symbols)
                assert symbol.retained == size if is_a_graph else symbol.retained <= size, seed
                exact += is_a_graph
                nested += symbol.retained > symbol.size
    assert exact > 100 and nested > 30


@pytest.mark.parametrize("seed", range(10))
def test_retained_sizes_are_what_removing_a_symbol_saves(seed):
    random = Random(seed)
    text = ""
    for index in range(12):
        held = [f"ptr @v{random.randrange(12)}" for _ in range(random.randint(1, 3))]
        linkage = "internal" if index > 1 else ""
        text += f"@v{index} = {linkage} global [{len(held)} x ptr] [{', '.join(held)}]\n"
    live = [symbol for symbol in report_of(text).symbols if not symbol.is_dead]
    for symbol in live:
        module = optpy.parse(LINUX + text)
        gone = module.get(symbol.name)
        gone.replace_all_uses_with(Null(gone.type))
        gone.erase()
        optpy.run(module, "globaldce")
        assert symbol.retained == sum(each.size for each in live if each.name not in module)


def test_templates_and_generics_are_grouped():
    rust = "_ZN4core3ptr4drop17h000000000000000{}E"
    sizes = {"_Z1xIiE": 8, "_Z1xIlE": 16, "_ZN1A1yE": 99, "plain": 99}
    report = report_of(variables(**sizes, **{rust.format(1): 5, rust.format(2): 6}))
    assert json.loads(report.render("templates", "json"))["templates"] == [
        {"name": "x<>", "size": 24, "instances": 2},
        {"name": "core::ptr::drop", "size": 11, "instances": 2},
    ]


def templates_of(*names):
    report = report_of(variables(**{f'"{name}"': 1 for name in names}))
    rows = json.loads(report.render("templates", "json"))["templates"]
    return {row["name"]: row["instances"] for row in rows}


def test_what_is_no_template():
    closure = "_ZN1g4main28_$u7b$$u7b$closure$u7d$$u7d$17h000000000000000{}E"
    local, conversion = "_ZZN1P1fER1VIiEE1z", "_ZN1Pcv1VIiEEv"
    assert templates_of(local, conversion, closure.format(1), closure.format(2)) == {}


def test_the_locals_of_instances_are_grouped():
    names = [f"_Z{guard}Z1fI{t}ET_S0_E1z" for t in "ij" for guard in ("", "GV")]
    hidden = [f"_ZZN12_GLOBAL__N_11gI{t}EET_S1_E1z" for t in "ij"]
    assert templates_of(*names, *hidden, "_ZNSo5flushEv") == {
        "f<>()::z": 2,
        "guard variable for f<>()::z": 2,
        "(anonymous namespace)::g<>()::z": 2,
    }


@pytest.mark.parametrize("triple", [ELF[0], "arm64-apple-macosx", "x86_64-pc-windows-msvc"])
@pytest.mark.parametrize("linkage", ["", "private"])
def test_a_thread_local_variable_counts_once(triple, linkage):
    report = report_of(f"@v = {linkage} thread_local global [400 x i8] zeroinitializer", triple)
    assert report.symbols[0].size == 400 <= report.total < 500


def test_the_section_decides_what_a_private_variable_is():
    text = """@zeroes = private global [400 x i8] zeroinitializer, section ".bss.mine"
        @bitcode = private constant [900 x i8] zeroinitializer, section ".llvmbc"
        @excluded = global [70 x i8] zeroinitializer, section "device", !exclude !{}"""
    report = report_of(text)
    assert report.total == 400 and report.symbols[0][:3] == ("zeroes", "bss", 400)


def test_a_made_up_name_is_no_other_name():
    report = report_of('@"@0" = global ptr @0\n@0 = private global i8 1')
    assert [(each.name, each.dominator) for each in report.symbols] == [("@0", None), ("@@0", "@0")]


def test_a_file_from_elsewhere_has_its_whole_path():
    text = """@a = global i16 1, !dbg !3
        @b = global i8 1, !dbg !4
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!7}
        !0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !1)
        !1 = !DIFile(filename: "src/main.rs", directory: "/app")
        !2 = !DIFile(filename: "src/lib.rs", directory: "/crates/log")
        !7 = !{i32 2, !"Debug Info Version", i32 3}
        !8 = !DIBasicType(name: "u8", size: 8)"""
    for n in (1, 2):
        text += f"""
        !{n + 2} = !DIGlobalVariableExpression(var: !{n + 4}, expr: !DIExpression())
        !{n + 4} = distinct !DIGlobalVariable(name: "v", file: !{n}, type: !8)"""
    files = [each.file for each in report_of(text).symbols]
    assert files == ["src/main.rs", "/crates/log/src/lib.rs"]


def test_a_terminal_shortens_the_names_of_changes(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name = "_Z4growSt6vectorIS_IS_IiSaIiEESaIS1_EESaIS3_EE"
    report, old = report_of(variables(**{name: 8})), report_of("")
    assert draw_sizes(view_of(report, "symbols", old), None).splitlines()[2].endswith(b" grow")
    changes = json.loads(report.render(format="json", against=old))["changes"]
    assert changes[0]["name"].startswith("grow(std::vector<")


def test_files_without_debug_info_are_the_inputs(tmp_path):
    for name, size in (("a", 100), ("b", 10)):
        (tmp_path / f"{name}.ll").write_text(
            f'{LINUX}source_filename = "{name}.c"\n@{name} = global ptr @.str\n'
            f"@.str = private constant [{size} x i8] zeroinitializer\n"
        )
    flags = "-link a.ll b.ll -size-report=files -size-report-format=json".split()
    assert json.loads(run_optpy(*flags, cwd=tmp_path).stdout)["files"] == [
        {"name": "a.c", "size": 108, "symbols": 2},
        {"name": "b.c", "size": 18, "symbols": 2},
    ]


def test_folded_stacks_keep_names_in_their_frames():
    text = """@root = global ptr @"a;b\\0Ac\\FF"
        @"a;b\\0Ac\\FF" = internal global ptr @_ZN1A1xE
        @_ZN1A1xE = internal global i16 1
        @unused = internal global i8 1"""
    assert report_of(text).render(format="folded").splitlines() == [
        "root 8",
        r"root;a,b\0Ac\FF 8",
        r"root;a,b\0Ac\FF;A::x 2",
        "(dead);unused 1",
    ]


def test_changes_ignore_numbers_and_hashes(tmp_path):
    rust = "_ZN3foo3bar17h000000000000000{}E"
    old = {".str.1": 5, ".str.2": 9, rust.format(1): 4, "alloc_" + "a" * 32: 3, "gone": 7, "up": 1}
    new = {".str.1": 9, ".str.7": 5, rust.format(2): 4, "alloc_" + "b" * 32: 3, "new": 2, "up": 21}
    (path := tmp_path / "old.json").write_text(report_of(variables(**old)).render(format="json"))
    report = report_of(variables(**new))
    assert [line.split() for line in report.render(against=path).splitlines()[2:-1]] == [
        ["+20", "1", "21", "up"],
        ["+2", "-", "2", "new"],
        ["-7", "7", "-", "gone"],
    ]
    changes = json.loads(report.render(format="json", against=path))["changes"]
    assert changes[1] == {"name": "new", "change": 2, "before": None, "after": 2}
    assert "No symbol changed" in report.render(against=report)


HEAD = '{"format": "optpy-size-report", "version": '


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\xff", "not JSON"),
        ("[" * 100000, "not JSON"),
        ("[]", "not a size report"),
        (HEAD + "2}", "version 2"),
        (HEAD + "1}", "damaged"),
        (HEAD + '1, "unattributed": {}, "symbols": [{"name": "f"}]}', "no valid 'kind'"),
        (HEAD + '1, "unattributed": {}, "symbols": [{"name": "\\ud800"}]}', "no valid 'name'"),
        (HEAD + '1, "unattributed": {"code": -1}, "symbols": [], "total": -1}', "damaged"),
        (HEAD + '1, "unattributed": {}, "symbols": [], "total": 9}', "do not add up"),
    ],
    ids=range(9),
)
def test_bad_earlier_reports(content, message, tmp_path):
    (path := tmp_path / "old.json").write_bytes(content.encode("latin-1"))
    with pytest.raises(optpy.InputError, match=message):
        report_of("").render(against=path)


def test_the_budget_is_for_what_the_pipeline_leaves():
    text = LINUX + variables(kept=96) + "@dead = internal global [50 x i8] zeroinitializer"
    assert run_optpy("-globaldce", "-size-budget=96", input=text).stderr == ""
    done = run_optpy("-size-budget=100", input=text, check=False)
    assert done.returncode == 1 and "dead (dead)" in done.stdout and "bss is" in done.stdout
    assert "146 bytes, 46 over the -size-budget of 100" in done.stderr


def test_a_report_is_not_written_where_a_module_is_expected(tmp_path):
    done = run_optpy("-size-budget=9", "-o", "out.bc", input=LINUX, cwd=tmp_path, check=False)
    assert done.returncode == 2 and "would get the size report" in done.stderr
    assert not (tmp_path / "out.bc").exists()


def test_the_command_writes_what_the_library_renders():
    path = EXAMPLES / "inventory.ll"
    expected = optpy.size_report(optpy.load(path)).render("retained")
    assert run_optpy("-size-report=retained", path).stdout == expected


def test_a_terminal_gets_bars_and_one_line_for_each_row(tmp_path):
    long = "_ZNSt6vectorIS_IS_IS_IS_IiSaIiEESaIS1_EESaIS3_EESaIS5_EESaIS7_EE4dataE"
    sizes = {long: 800, '"[bold]\\1B"': 400, "x" * 200: 100} | {f"v{n}": 1 for n in range(30)}
    (path := tmp_path / "a.ll").write_text(LINUX + variables(**sizes))
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    environment = {"NO_COLOR": "1", "TERM": "xterm", "PYTHONUTF8": "1"}
    streams = {"stdin": theirs, "stdout": theirs, "env": environment, "cwd": tmp_path}
    subprocess.run([OPTPY, "-size-report", path.name], check=True, timeout=60, **streams)
    lines = os.read(ours, 1 << 16).decode().splitlines()
    os.close(ours)
    os.close(theirs)
    assert lines[2].endswith("████████ std::vector<…>::data")
    assert lines[3].endswith("████     [bold]\\1B")
    assert len(lines[4]) == 80 and "…xxx" in lines[4]
    assert lines[22].startswith("and 13 more")
