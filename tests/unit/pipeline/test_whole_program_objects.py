"""From clang's link-time objects to a program, through the command."""

import platform
import sys

import pytest
from support import run, run_optpy, tool

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="runs x86-64 programs"
)
STRIP = "-internalize -internalize-public-api-list=main -globaldce -deadargelim -dse".split()


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compiled(name, source, *flags, clang="clang-22"):
    run(tool(clang), "-flto", *flags, "-c", "-xc", "-", "-o", name, input=source)
    return name


def output_of(*arguments):
    assert run_optpy("-link", *arguments, *STRIP, "-filetype=obj", "-o", "all.o").stderr == ""
    run(tool("cc"), "all.o", "-o", "program")
    return run("./program").stdout


USES_RUNTIME = """int printf(const char *, ...);
volatile unsigned __int128 wide = 100; volatile double real = 9;
int main(void) { printf("%d %d", (int)(wide / wide), (int)__builtin_fmod(real, real)); }"""
RUNTIME = """unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 7; }
static double own(double a, double b) { return 8; }
double fmod(double, double) __attribute__((alias("own")));
int spare(void) { return 0; }"""


@pytest.mark.parametrize("flags", [[], ["-only-needed"], ["-O2"]])
def test_the_code_generator_calls_the_programs_own_runtime(flags):
    objects = compiled("main.o", USES_RUNTIME, "-fno-math-errno"), compiled("rt.o", RUNTIME)
    assert output_of(*objects, *flags) == "7 8"
    assert "spare" not in run(tool("llvm-nm-22"), "all.o").stdout


def test_ir_output_loses_the_unused_runtime_as_in_opt():
    objects = compiled("main.o", USES_RUNTIME), compiled("rt.o", RUNTIME)
    assert "__udivti3" not in run_optpy("-link", *objects, *STRIP).stdout


@pytest.mark.parametrize(
    ("source", "moved"),
    [
        ("struct S { char c; _BitInt(128) x; } s;", "%struct.S"),
        ("#pragma pack(8)\nstruct S { long c; __int128 x; } s;", "%struct.S"),
        ("int f(_BitInt(192) *p) { return p[1]; }", "i192"),
    ],
)
def test_old_bitcode_whose_layout_llvm_would_change(source, moved):
    compiled("old.o", source, clang="clang-16")
    done = run_optpy("-link", "old.o", "-filetype=obj", "-o", "all.o", check=False)
    assert done.returncode == 1
    assert f"changes the layout of the type {moved};" in done.stderr
    assert "warning: old.o: LLVM 22 aligns i128" in run_optpy("old.o").stderr


@pytest.mark.parametrize("clang", ["clang-16", "clang-22"])
def test_an_ordinary_int128_member_is_not_refused(clang):
    source = """int printf(const char *, ...);
    struct S { char c; __int128 x; char d; } s[2] = {{1, 2, 3}, {4, 5, 6}};
    int main(void) { printf("%d", ((char *)s)[sizeof *s]); }"""
    assert output_of(compiled("main.o", source, clang=clang)) == "4"
