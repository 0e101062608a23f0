"""The library on Windows."""

import os
import signal
from unittest import mock

import pytest
from support import EXAMPLES

import optpy
from optpy.native import NativeError, helpers


def test_load_run_and_save(tmp_path):
    module = optpy.load(EXAMPLES / "inventory.ll")
    optpy.run(module, "globaldce,deadargelim,dse")
    for name in ("out.ll", "out.bc"):
        optpy.save(module, tmp_path / name)
        names = [value.name for value in optpy.load(tmp_path / name)]
        assert "main" in names
        assert "print_legacy" not in names
    assert b"\r" not in (tmp_path / "out.ll").read_bytes()
    assert optpy.to_llvmlite(module).get_function("main").name == "main"


def test_a_long_chain_of_metadata():
    chain = "".join(f"!{index} = !{{!{index + 1}}}\n" for index in range(100_000))
    assert "!100000 = !{}" in str(optpy.parse(f"!named = !{{!0}}\n{chain}!100000 = !{{}}\n"))


def test_the_deepest_nesting():
    address = "getelementptr (i8, ptr " * 990 + "@g" + ", i64 1)" * 990
    stores = f"store i8 1, ptr {address}\nstore i8 2, ptr {address}"
    module = optpy.parse(f"@g = global i8 0\ndefine void @f() {{\n{stores}\nret void\n}}")
    optpy.run(module, "dse")
    assert "store i8 2" in str(module)


def test_a_killed_helper_is_named_and_replaced():
    helpers.stop()
    helper = helpers._submit(("targets.version", ()))
    os.kill(helper.process.pid, signal.SIGTERM)
    with (
        mock.patch.object(helpers, "_submit", return_value=helper),
        pytest.raises(NativeError, match="the process that runs LLVM was killed"),
    ):
        helpers.call("targets.version")
    assert helpers.call("targets.version").value.startswith("22.")
