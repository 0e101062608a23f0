"""The tutorial's passes, run on what clang and Numba emit, with and without debug info."""

import os
import re
import sys

import pytest
from support import EXAMPLES, ROOT, run, run_optpy, tool

import optpy
from optpy.analysis import LoopInfo

PLUGIN = EXAMPLES / "plugin"
SUMS = "255\n298\n"
with_and_without_g = pytest.mark.parametrize("debug", ["-g0", "-g"])


def compiled(debug):
    flags = ["-S", "-emit-llvm", "-O0", "-Xclang", "-disable-O0-optnone", debug, "-o", "-"]
    return run(tool("clang-22"), *flags, PLUGIN / "sums.c").stdout


def apply(plugin, passes, text):
    done = run_optpy(f"-load-pass-plugin={PLUGIN / plugin}", f"-passes={passes}", "-S", input=text)
    assert not done.stderr
    assert ("!DISubprogram" in done.stdout) == ("!DISubprogram" in text)
    return done.stdout


def output_of(text, folder):
    run(tool("clang-22"), "-x", "ir", "-", "-o", folder / "program", input=text)
    return run(folder / "program").stdout


@pytest.mark.parametrize(
    ("name", "limit"), [("count_blocks.py", 20), ("licm.py", 35), ("specialize.py", 30)]
)
def test_the_passes_are_short(name, limit):
    assert len((PLUGIN / name).read_text().splitlines()) <= limit


def test_the_tutorial_shows_them_as_they_are():
    page = (ROOT / "docs/writing-a-pass.md").read_text()
    counter, licm, recipe = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert counter == (PLUGIN / "count_blocks.py").read_text()
    assert licm == (PLUGIN / "licm.py").read_text()
    assert recipe in (PLUGIN / "numba_pass.py").read_text()


@with_and_without_g
def test_count_blocks(debug, tmp_path):
    text = apply("count_blocks.py", "count-blocks", compiled(debug))
    # `main` is one block. `sum` runs three, and four an iteration, or five if it divides.
    assert output_of(text, tmp_path) == f"{SUMS}{1 + (3 + 4 * 10) + (3 + 5 * 4)} blocks\n"


@with_and_without_g
def test_licm(debug, tmp_path):
    text = apply("licm.py", "sroa,hoist-invariants", compiled(debug))
    function = optpy.parse(text)["sum"]
    hoisted = [each.opcode for each in function.entry]
    assert hoisted == ["mul", "load", "icmp", "br"]
    assert function.entry.instructions()[1].address.name == "bias"
    assert "sdiv" in [each.opcode for b in LoopInfo(function).loops[0].blocks for each in b]
    assert output_of(text, tmp_path) == SUMS


@with_and_without_g
def test_specialize(debug, tmp_path):
    text = apply("specialize.py", "specialize,deadargelim,globaldce", compiled(debug))
    copies = [each for each in optpy.parse(text).functions if each.name.startswith("sum")]
    assert [len(each.arguments) for each in copies] == [2, 2]
    assert output_of(text, tmp_path) == SUMS


@pytest.mark.parametrize("debug", ["0", "1"])
def test_numba(debug):
    pytest.importorskip("numba", reason="needs numba")
    environment = {**os.environ, "NUMBA_DEBUGINFO": debug}
    done = run(sys.executable, PLUGIN / "numba_pass.py", env=environment)
    assert done.stdout == "1024.0 after 10 multiplications\n"
