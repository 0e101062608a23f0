"""Which commands the warm process leaves to a new Python."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="every command starts cold there")

RELEASED = ["-dse -stats -S", "-O2", "-p=function(sroa,dce),print<loops>"]
ADDED = ["-mem2reg", "-p=function(dse),inline", "--aggressive -dse", "-llvm-opt opt-22"]


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_command_starts_afresh_if_a_plugin_could_take_a_name(is_installed, tmp_path, monkeypatch):
    from optpy.testing.warm_server import _may_load_plugins

    if is_installed:
        (tmp_path / "unwanted.py").write_text("")
        (folder := tmp_path / "theirs-1.dist-info").mkdir()
        (folder / "METADATA").write_text("Name: theirs\nVersion: 1\n")
        (folder / "entry_points.txt").write_text("[optpy.passes]\nall = unwanted\n")
        monkeypatch.syspath_prepend(tmp_path)
    cold = [command for command in RELEASED + ADDED if _may_load_plugins(command.split())]
    assert cold == (ADDED if is_installed else [])
    assert "unwanted" not in sys.modules
