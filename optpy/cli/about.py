"""`-help`, `-version` and `-print-passes`."""

from __future__ import annotations

from collections.abc import Mapping

import click

from optpy import __version__
from optpy.cli.flags import OPTIONAL, SECTIONS, Flag, plugin_flags
from optpy.cli.settings import Settings
from optpy.cli.streams import write_standard_output
from optpy.native import helpers
from optpy.pipeline.plugins import plugin_summaries
from optpy.registry import PASSES

_INTRODUCTION = """\
LLVM's opt, in Python. It reads IR as text or bitcode, from a file or standard input, runs passes \
and prints the result: optpy -globaldce -dse in.ll

Any pass can be given as a flag; -print-passes lists them. A flag takes one dash or two, a switch \
also takes =false, and @FILE stands for the arguments in FILE."""


def print_about(settings: Settings) -> None:
    page = click.HelpFormatter(max_width=100)
    if settings.flag("help"):
        _help(page)
    elif settings.flag("version"):
        llvm = helpers.call("targets.version").value
        page.write(f"optpy {__version__}\nLLVM version {llvm} (llvmlite)\n")
    else:
        _passes(page)
    write_standard_output(page.getvalue().encode("utf-8", "replace"))


def _help(page: click.HelpFormatter) -> None:
    page.write_usage("optpy", "[flags and passes] [INPUT ...]")
    page.write_paragraph()
    page.write_text(_INTRODUCTION)
    for title, flags in {**SECTIONS, "Options of plugins": plugin_flags()}.items():
        _section(page, title, {_spelling(name, flag): flag.help for name, flag in flags.items()})


def _spelling(name: str, flag: Flag) -> str:
    if flag.kind == OPTIONAL:
        return f"-{name}[={flag.metavar}]"
    return f"-{name}{' ' if len(name) == 1 else '='}{flag.metavar}" if flag.metavar else f"-{name}"


def _passes(page: click.HelpFormatter) -> None:
    from optpy.pipeline.llvm.catalog import LLVMS

    _section(page, "Our passes, in Python", {name: row.summary for name, row in PASSES.items()})
    theirs = {name: row.summary for name, row in LLVMS.items()}
    _section(page, "LLVM's passes, through llvmlite", theirs)
    _section(page, "Passes from plugins", plugin_summaries())


def _section(page: click.HelpFormatter, title: str, rows: Mapping[str, str]) -> None:
    if title and rows:
        with page.section(title):
            page.write_dl(list(rows.items()))
