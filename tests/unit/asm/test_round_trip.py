"""Laziness must not hide a gap: open everything, print it all from objects, and get the same.

OPTPY_ROUND_TRIP may list more folders of .ll files to try, separated as in PATH.
"""

import os
from pathlib import Path

import pytest
from support import ROOT, essence, run, run_optpy, tool

import optpy
from optpy.asm.write.saving import convert_unnumbered
from optpy.asm.write.writer import is_as_read, write_unnumbered

INPUTS = sorted((ROOT / "tests/unit/inputs").glob("*.ll"))
FOLDERS = filter(None, os.environ.get("OPTPY_ROUND_TRIP", "").split(os.pathsep))
FOREIGN = [path for folder in FOLDERS for path in sorted(Path(folder).rglob("*.ll"))]


def tidied(draft):
    return essence(convert_unnumbered(draft.encode("latin-1"), True, "text").decode("latin-1"))


def assert_round_trip(module):
    expected = tidied(write_unnumbered(module))
    for function in module.functions:
        for instruction in function.instructions():
            instruction._attachments = dict(instruction.metadata)
    assert tidied(write_unnumbered(module, from_objects=True)) == expected
    assert tidied(write_unnumbered(module)) == expected
    assert is_as_read(module)


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_every_construct(path):
    assert_round_trip(optpy.load(path))


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_prints_what_opt_prints(path):
    expected = run(tool("opt-22"), "-S", path).stdout
    assert essence(run_optpy(path).stdout) == essence(expected)


@pytest.mark.filterwarnings("ignore::optpy.OptpyWarning")
def test_folders_from_the_environment():
    for path in FOREIGN or INPUTS[:1]:
        try:
            module = optpy.load(path)
        except optpy.OptpyError as error:
            assert "optpy cannot read" not in str(error)
        else:
            assert_round_trip(module)


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -g", "-O1 --target=x86_64-windows-msvc"])
def test_what_clang_emits(flags, tmp_path):
    source, output = ROOT / "tests/unit/inputs/shapes.cpp", tmp_path / "shapes.ll"
    run(tool("clang-22"), *flags.split(), "-S", "-emit-llvm", source, "-o", output)
    assert_round_trip(optpy.load(output))
    expected = run(tool("opt-22"), "-S", "-disable-debug-info-type-map", "-p=globaldce", output)
    assert essence(run_optpy("-globaldce", output).stdout) == essence(expected.stdout)


def test_an_integer_longer_than_python_likes_to_convert():
    digits = "9" * 6000
    module = optpy.parse(f"@big = global i32768 {digits}")
    assert digits in write_unnumbered(module, from_objects=True)
