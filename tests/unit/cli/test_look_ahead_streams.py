"""The process that looks ahead is not waited for, so it must not keep a pipe open."""

import os
from types import SimpleNamespace

import optpy
from optpy.cli.speculation.look_ahead import LookAhead
from optpy.passapi.session import Session


def test_it_holds_none_of_the_standard_streams():
    def reports_open_streams(function, context):
        return any(os.path.exists(f"/dev/fd/{descriptor}") for descriptor in range(3))

    row = SimpleNamespace(looks_beyond_function=False)
    step = SimpleNamespace(name="dce", parameters=(), row=row, definition=reports_open_streams)
    module = optpy.parse("define void @f() { ret void }")
    observer = LookAhead(Session())
    observer.before_stage([step], module)
    assert observer._process.wait() == 0
    assert not observer.allows(step, module["f"])
    observer.after_stage([step], module)
