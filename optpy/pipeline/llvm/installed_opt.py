"""The opt that `-llvm-opt` names: checking it, asking what it knows, and running its passes."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess, TimeoutExpired

from optpy.errors import PassError, PipelineError
from optpy.pipeline.settings_for_llvm import OPT_VARIABLE, LLVMSettings
from optpy.support.processes import describe_end, run_program

UNKNOWN_FLAG = "Unknown command line argument"
_VERSION = "22"
# With these, opt reads its command line and builds the pipeline, but runs no pass.
_DRY_RUN = ("-print-pipeline-passes", "-disable-pipeline-verification", "-disable-output")
# opt knows a target's passes only for a module of that target, and a pipeline is planned before any
# module is read. So a dry run takes its target from the name of the pass. Some passes, such as
# `codegenprepare`, need just any target.
_TARGETS = {
    "aarch64": "aarch64",
    "amdgpu": "amdgcn",
    "bpf": "bpf",
    "dxil": "dxil",
    "hexagon": "hexagon",
    "nvptx": "nvptx64",
    "nvvm": "nvptx64",
    "riscv": "riscv64",
    "spirv": "spirv64",
}
_SECONDS_TO_ANSWER = 60
_MOST_MESSAGE_LINES = 20
# This is set for the program. If that is a script around optpy, optpy does not start it again.
_NESTED = "OPTPY_RUNS_AS_LLVM_OPT"
_IS_OPTPY = "it is optpy itself"


def checked_opt(name: str) -> str:
    """The path of the program, which must be LLVM 22's opt."""
    path = shutil.which(name)
    try:
        if _NESTED in os.environ:
            raise PipelineError(_IS_OPTPY)
        if path is None:
            exists = os.path.exists(name) and os.path.dirname(name)
            raise PipelineError("it is not executable" if exists else "there is no such program")
        _check(path := os.path.abspath(path))
    except PipelineError as error:
        raise PipelineError(f"cannot use {name} as LLVM {_VERSION}'s opt: {error}") from None
    return path


def opts_objection(llvm: LLVMSettings, argument: str) -> str:
    """What opt says against this flag or this `-passes=`. It is empty if opt takes them."""
    target = next((target for word, target in _TARGETS.items() if word in argument), "x86_64")
    # The argument comes last, or a flag that lacks its value would take the next word for it.
    done = _ask(checked_opt(llvm.opt), *llvm.opt_flags, f"-mtriple={target}", *_DRY_RUN, argument)
    if b"USAGE: " in done.stdout:  # opt takes an unknown `-hello` for `-h` and more letters.
        return f"{UNKNOWN_FLAG} '{argument}'"
    return _message(done) if done.returncode else ""


def run_in_opt(
    llvm: LLVMSettings, flags: Sequence[str], pipeline: str, text: bytes, records_remarks: bool
) -> tuple[bytes, str, str]:
    """The module's text after the pipeline, all that opt printed, and its remarks as YAML."""
    command = [checked_opt(llvm.opt), *llvm.opt_flags, *flags, f"-passes={pipeline}", "-S"]
    try:
        # The module cannot come back on standard output, since passes print there too.
        with tempfile.TemporaryDirectory(prefix="optpy-") as folder:
            result, remarks = Path(folder, "result.ll"), Path(folder, "remarks.yaml")
            if records_remarks:
                command.append(f"-pass-remarks-output={remarks}")
            done = run_program([*command, "-o", str(result)], text, _environment())
            if done.returncode:
                raise PassError(f"{llvm.opt} failed: {_message(done)}")
            if not result.exists() or not result.stat().st_size:
                raise PassError(f"{llvm.opt} wrote no module: {_message(done)}")
            recorded = remarks.read_text("utf-8", "surrogateescape") if records_remarks else ""
            return result.read_bytes(), _printed(done), recorded
    except OSError as error:
        raise PassError(f"cannot run {llvm.opt}: {error}") from None


@cache
def _check(path: str) -> None:
    if path.lower().endswith((".bat", ".cmd")):
        raise PipelineError("a batch file would take the '<' and '>' of a pass for redirections")
    banner = _printed(_ask(path, "--version"))
    if re.search(rf"^optpy \d|{_IS_OPTPY}", banner, re.MULTILINE):
        raise PipelineError(_IS_OPTPY)
    version = re.search(r"LLVM version (\d+)", banner)
    if version is None:
        raise PipelineError("its --version names no version of LLVM")
    if version[1] != _VERSION:
        raise PipelineError(f"it belongs to LLVM {version[1]}")
    # llc and LLVM's other tools give the same version.
    done = _ask(path, "-passes=no-op-module", *_DRY_RUN)
    if done.returncode:
        raise PipelineError(f"it does not take opt's flags: {_message(done).splitlines()[0]}")


def _ask(path: str, *arguments: str) -> CompletedProcess[bytes]:
    try:
        return run_program([path, *arguments], b"", _environment(), _SECONDS_TO_ANSWER)
    except (OSError, ValueError) as error:
        raise PipelineError(f"cannot run {path}: {getattr(error, 'strerror', error)}") from None
    except TimeoutExpired:
        raise PipelineError(f"{path} gave no answer in {_SECONDS_TO_ANSWER} seconds") from None


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != OPT_VARIABLE}
    # After a crash, opt would spend seconds on a backtrace that we do not show.
    return inherited | {_NESTED: "1", "LLVM_DISABLE_SYMBOLIZATION": "1"}


def _printed(done: CompletedProcess[bytes]) -> str:
    return done.stdout.decode("utf-8", "replace").replace(os.linesep, "\n")


def _message(done: CompletedProcess[bytes]) -> str:
    """The end of what opt printed before any backtrace, and the pass in which it crashed."""
    said, *backtrace = re.split(r"(?m)^(?:PLEASE submit|Stack dump:)", _printed(done), maxsplit=1)
    lines = said.strip().splitlines()[-_MOST_MESSAGE_LINES:]
    lines += re.findall(r"Running pass .*", "".join(backtrace))[-1:]
    text = "\n".join(line.removeprefix(f"{done.args[0]}: ") for line in lines)
    return (
        text
        if text and done.returncode == 1
        else f"{text} ({describe_end(done.returncode)})".strip()
    )
