"""The progress bar is drawn from a signal handler, which may interrupt anything."""

import io
import sys
from types import SimpleNamespace

from optpy.cli.console import Console


def test_the_bar_is_not_drawn_during_an_import(tmp_path, monkeypatch):
    console, drawn = Console(io.StringIO()), []
    console._is_ticking = True
    console._terminal = SimpleNamespace(show_progress=lambda *status: drawn.append(status))
    monkeypatch.setattr(sys, "tick", lambda: console._tick(0, sys._getframe()), raising=False)
    (tmp_path / "interrupted.py").write_text("import sys\nsys.tick()\n")
    monkeypatch.syspath_prepend(tmp_path)
    __import__("interrupted")
    assert not drawn
    sys.tick()
    assert drawn
