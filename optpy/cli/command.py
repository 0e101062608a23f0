"""The command: from a command line to an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from optpy.cli.arguments import expand_response_files, read_words, split_words
from optpy.cli.console import Console
from optpy.cli.flags import ALIASES, FLAGS, plugin_flags
from optpy.cli.foreign_flags import flags_taken_by_plugins, plugin_paths, take_llvms_words
from optpy.cli.outputs import destinations
from optpy.cli.settings import Settings
from optpy.cli.side_outputs import SideOutputs
from optpy.cli.speculation import run_job
from optpy.cli.streams import write_outputs
from optpy.errors import PipelineError
from optpy.native import helpers
from optpy.pipeline.plan import Stage, implied_stages, is_pass_name, plan, unread_flags
from optpy.pipeline.plugins import any_defined, load_plugin_file
from optpy.support.processes import CAN_FORK

if TYPE_CHECKING:
    from optpy.cli.job import Job

_FAILURE, _USAGE = 1, 2


def invoke(argv: Sequence[str]) -> int:
    # The module is written straight to descriptor 1, so this redirects only what a plugin prints.
    sys.stdout = sys.stderr
    console = Console()
    try:
        return _run(_read_command_line(argv), console)
    except PipelineError as error:
        console.error(error)
        return _USAGE
    except BrokenPipeError:
        raise
    except Exception as error:
        console.error(error)
        return _FAILURE
    finally:
        console.end_progress()
        helpers.stop()


def _run(settings: Settings, console: Console) -> int:
    if settings.asks_about_optpy:
        from optpy.cli.about import print_about

        print_about(settings)
        return 0
    # A plugin may have started threads, and then a fork is not safe.
    helpers.may_fork, helpers.cores = CAN_FORK and not any_defined(), settings.cores
    if settings.is_batch:
        from optpy.cli.batch import run_batch

        stages, paths = _plan(settings, console), destinations(settings, console)
        outcomes, files = run_batch(settings, stages, paths, console), []
    else:
        outcomes = [run_job(settings, console, lambda: _plan_job(settings, console))]
        files = outcomes[0].files_with_output(settings.destination)
    console.end_progress()
    side_outputs = SideOutputs(settings, outcomes, console)
    write_outputs([*files, *side_outputs.files])
    side_outputs.show()
    return _FAILURE if any(outcome.has_failed for outcome in outcomes) else 0


def _plan_job(settings: Settings, console: Console) -> Job:
    from optpy.cli.job import Job

    stages, [path] = _plan(settings, console), destinations(settings, console)
    return Job(settings, stages, console, writes=path is not None)


def _plan(settings: Settings, console: Console) -> list[Stage]:
    stages = plan(settings.pipelines, settings.llvm)
    helpers.may_fork &= not any_defined()  # The pipeline may name an installed plugin.
    for flag in unread_flags(stages, settings.llvm):
        console.warning(f"{flag} has no effect: no pass in the pipeline reads it")
    in_llvmlite = any(step.is_llvms and not step.runs_in_opt for stage in stages for step in stage)
    if in_llvmlite and settings.flag("pass-remarks-output"):
        console.warning(
            "-pass-remarks-output cannot record the remarks of llvmlite's passes; "
            "-pass-remarks=REGEX prints them"
        )
    stages += implied_stages(stages, settings.pass_options)
    if settings.sees_module_after_each_pass:
        return [[step] for stage in stages for step in stage]
    return stages


def _read_command_line(argv: Sequence[str]) -> Settings:
    arguments = expand_response_files(argv[1:])
    python_plugins, native_plugins = plugin_paths(arguments)
    for path in python_plugins:
        load_plugin_file(path)
    taken = flags_taken_by_plugins(arguments)
    words = split_words(arguments, FLAGS, taken)
    # A word that is no flag of ours is a pass or a plugin's option. Asking loads installed plugins.
    for name in (name for name, value in words if name and value is None):
        is_pass_name(name)
    for name in plugin_flags():
        if name in FLAGS or name in ALIASES or is_pass_name(name):
            raise PipelineError(f"a plugin declares the option '{name}', but -{name} is taken")
    flags = FLAGS | plugin_flags()
    program = os.path.basename(argv[0]).removesuffix(".exe")
    is_opt = program == "opt" or program.removeprefix("opt-").isdigit()
    words = split_words(arguments, flags, taken)
    words, llvm = take_llvms_words(words, native_plugins)
    given, inputs = read_words(words, flags, has_opt=bool(llvm.opt))
    return Settings(given, inputs, is_opt, llvm.sharing(given))
