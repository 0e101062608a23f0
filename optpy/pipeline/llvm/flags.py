"""The flags of LLVM's passes, such as `-unroll-count=4`.

There are thousands, and a native plugin adds its own, so we keep no list: llvmlite is asked about
each, and then the user's opt.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

from optpy.errors import PipelineError
from optpy.native import NativeError, Reply, helpers
from optpy.native.pool import Helpers
from optpy.pipeline.llvm.installed_opt import UNKNOWN_FLAG, opts_objection
from optpy.pipeline.llvm.legacy import RENAMED_FLAGS, check_flag
from optpy.pipeline.llvm.missing import OPT_HINT
from optpy.pipeline.settings_for_llvm import LLVMSettings, as_flags


class MissingValueError(PipelineError):
    """The flag takes a value, which may be the next argument."""


def with_plugins(llvm: LLVMSettings, paths: Iterable[str]) -> LLVMSettings:
    for path in paths:
        if not os.path.isfile(path):
            cause = "there is no such file"
        elif not llvm.opt:
            cause = f"optpy's plugins are Python files; for a native one, {OPT_HINT}"
        else:
            flag = f"-load-pass-plugin={os.path.abspath(path)}"
            cause = opts_objection(llvm, flag)
        if cause:
            raise PipelineError(f"cannot load the plugin {path}: {cause}")
        llvm = llvm._replace(opt_flags=(*llvm.opt_flags, flag))
    return llvm


def with_flag(llvm: LLVMSettings, flag: str) -> LLVMSettings | None:
    """None if neither llvmlite nor opt has a flag of this name. A wrong value raises."""
    flag = RENAMED_FLAGS.get(flag, flag)
    name = flag[1:].partition("=")[0]
    check_flag(name)
    if _is_llvmlites(name):
        objection = llvmlites_objection(flag)
        extended = llvm._replace(flags=(*llvm.flags, flag))
    else:
        objection = opts_objection(llvm, flag) if llvm.opt else UNKNOWN_FLAG
        extended = llvm._replace(opt_flags=(*llvm.opt_flags, flag))
    if not objection:
        return extended
    if UNKNOWN_FLAG in objection:
        return None
    if "requires a value" in objection:
        raise MissingValueError(f"-{name} needs a value")
    raise PipelineError(f"LLVM refuses {flag}: {objection.rpartition(' option: ')[2]}")


def with_option(llvm: LLVMSettings, name: str, value: object) -> LLVMSettings | None:
    """As `with_flag`, for an option of `optpy.run`."""
    # Some of LLVM's switches refuse `=true`.
    for flag in [f"-{name}"] if value is True else as_flags(name, value):
        extended = with_flag(llvm, flag)
        if extended is None:
            return None
        llvm = extended
    return llvm


@cache
def llvmlites_objection(*flags: str) -> str:
    """The first thing that LLVM says against the values of these flags, if anything."""
    try:
        messages = call_apart("passes.try_flags", flags).messages
    except NativeError as failure:
        if failure.stage == "system":
            raise PipelineError(f"cannot ask LLVM about {flags[0]}: {failure.message}") from None
        messages = failure.message
    # With `-debug`, LLVM first echoes its arguments.
    return next((line for line in messages.splitlines() if not line.startswith("Args: ")), "")


def _is_llvmlites(name: str) -> bool:
    """A flag that exists objects to one of these: it needs a value, or takes no such value."""
    objection = llvmlites_objection(f"-{name}", f"-{name}=?")
    # LLVM takes an unknown `-hello` for a group of letters, and prints its help for the `-h`.
    return name == "disable-loop-unrolling" or "option: " in objection


def call_apart(operation: str, *arguments: object) -> Reply:
    """LLVM's flags are global and cannot be unset, so a helper that has set one is never reused."""
    apart = Helpers()
    apart.may_fork = helpers.may_fork
    try:
        return apart.call(operation, *arguments)
    finally:
        apart.stop()
