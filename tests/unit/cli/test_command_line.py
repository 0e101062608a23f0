"""Flags and pipelines are read as opt reads them, and mistakes in them are errors."""

import pytest
from support import run_optpy

import optpy
from optpy.cli.settings import Settings

TEXT = "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  store i8 1, ptr %p\n  ret void\n}\n"


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("^[[:alpha:]]+$", True),
        ("^[[:digit:][:lower:]_]{3}$", True),
        ("[^[:lower:]]", False),
        ("[[:punct:][:upper:]]", False),
        ("[[:<:]]dse[[:>:]]", True),
        ("[[:<:]]se", False),
    ],
)
def test_posix_classes(pattern, matches):
    messages = run_optpy("-dse", f"-pass-remarks={pattern}", input=TEXT).stderr
    assert messages.startswith("remark: ") if matches else messages == ""


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-size-report=bogus", "'bogus' is not one of 'symbols', 'retained'"),
        ("-size-budget=1k", "'1k' is not a valid integer."),
        ("-size-budget=-1", "-1 is not in the range"),
    ],
)
def test_an_invalid_value_is_told_what_would_do(flag, message):
    done = run_optpy(flag, input=TEXT, check=False)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_an_unknown_class():
    done = run_optpy("-dse", "-pass-remarks=[[:bogus:]]", input=TEXT, check=False)
    assert (done.returncode, "no class [:bogus:]" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "pipeline",
    [
        "require<bogus>",
        "invalidate<bogus>",
        "verify<bogus>",
        "no-op-module<bogus>",
        "function<bogus>(dse)",
        "module<bogus>(dse)",
    ],
)
def test_unknown_parameters_are_errors(pipeline):
    with pytest.raises(optpy.PipelineError, match="bogus"):
        optpy.run(optpy.parse(TEXT), pipeline)


def test_known_parameters_are_not():
    pipeline = "require<globals-aa>,function<eager-inv>(dse,verify<memoryssa>),invalidate<all>"
    assert optpy.run(optpy.parse(TEXT), pipeline).changed_by == ("dse",)


def test_a_mistyped_flag_in_our_own_code_is_an_error():
    settings = Settings({}, [], is_opt=False)
    assert settings.flag("stats") is False
    with pytest.raises(KeyError):
        settings.flag("stast")
