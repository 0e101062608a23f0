"""The click command: from a command line to an exit status."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from optpy.cli.arguments import for_click, split_words
from optpy.cli.console import Console
from optpy.cli.flags import NUMBER, SWITCH, TEXTS, Flag, all_flags
from optpy.cli.job import run_job
from optpy.cli.settings import Settings
from optpy.errors import OptpyError, PipelineError
from optpy.native import shared_worker
from optpy.pipeline.plan import Stage, plan
from optpy.pipeline.plugins import any_defined, load_plugin_file

_FAILURE, _USAGE = 1, 2
_REPORT_FLAGS = ("stats", "stats-json", "time-passes", "summary", "pass-remarks-output")
_MAY_BE_NEGATIVE = ("opt-bisect-limit",)


def invoke(argv: Sequence[str]) -> int:
    program = os.path.basename(argv[0]).removesuffix(".exe")
    console = Console()
    try:
        flags = all_flags()
        words = split_words(argv[1:], flags)
        for path in dict.fromkeys(value for name, value in words if name == "load-pass-plugin"):
            load_plugin_file(path or "")
        named = dict.fromkeys(name for name, _ in words if name in flags)
        command = _command(flags, ["passes", *filter(None, named)], program, console)
        with command.make_context("optpy", for_click(words, flags)) as context:
            return int(command.invoke(context))
    except (click.UsageError, PipelineError) as error:
        message = error.format_message() if isinstance(error, click.UsageError) else str(error)
        console.error(OptpyError(message.replace("'--", "'-")))
        return _USAGE
    except BrokenPipeError:
        raise
    except Exception as error:
        console.error(error)
        return _FAILURE
    finally:
        console.end_progress()
        shared_worker().stop()


def _command(
    flags: Mapping[str, Flag], names: Iterable[str], program: str, console: Console
) -> click.Command:
    """A command with just the options that are used, which is quicker to build than all."""
    keys = {f"option_{index}": name for index, name in enumerate(dict.fromkeys(names))}

    def callback(inputs: tuple[str, ...], **values: Any) -> int:
        given = {keys[key]: value for key, value in values.items()}
        is_opt = program == "opt" or program.removeprefix("opt-").isdigit()
        return _run(Settings(given, inputs, is_opt), console)

    options = [_option(name, key, flags[name]) for key, name in keys.items()]
    parameters = [*options, click.Argument(["inputs"], nargs=-1)]
    return click.Command("optpy", params=parameters, callback=callback, add_help_option=False)


def _option(name: str, key: str, flag: Flag) -> click.Parameter:
    return click.Option([f"--{name}", key], type=_type(name, flag), multiple=flag.kind == TEXTS)


def _type(name: str, flag: Flag) -> Any:
    if flag.kind == NUMBER:
        return click.INT if name in _MAY_BE_NEGATIVE else click.IntRange(min=0)
    if flag.choices:
        return click.Choice(flag.choices)
    return click.BOOL if flag.kind == SWITCH else click.STRING


def _run(settings: Settings, console: Console) -> int:
    if any(map(settings.flag, ("help", "version", "print-passes"))):
        from optpy.cli.about import print_about

        print_about(settings)
        return 0
    stages = _plan(settings)
    # A plugin may have started threads, and then a fork is not safe.
    shared_worker().may_fork = not any_defined()
    if settings.is_batch:
        from optpy.cli.batch import run_batch

        outcomes = run_batch(settings, stages, console)
    else:
        outcomes = [run_job(settings, stages, settings.inputs, settings.text("o"), console)]
    if any(name in settings.given for name in _REPORT_FLAGS):
        from optpy.cli.reports import write_reports

        write_reports(settings, outcomes, console)
    return _FAILURE if any(outcome.has_failed for outcome in outcomes) else 0


def _plan(settings: Settings) -> list[Stage]:
    stages = plan(settings.texts("passes"))
    answering = ("globaldce", "print<why-live>")
    if settings.texts("why-live") and not any(stage[0].name in answering for stage in stages):
        stages += plan(["print<why-live>"])
    if any(map(settings.flag, ("summary", "verify-each"))):
        # Both look at the whole module after each pass, so no two passes may take turns.
        return [[step] for stage in stages for step in stage]
    return stages
