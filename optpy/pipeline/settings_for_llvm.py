"""What the user said about LLVM's passes. Every run has this, so it imports their code late."""

from __future__ import annotations

import os
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from optpy.passapi.options import known_options
from optpy.pipeline.plugins import installed_pass

OPT_VARIABLE = "OPTPY_LLVM_OPT"
# These are options of our passes, and LLVM's pipelines have passes that read them too.
_SHARED_OPTIONS = ("inline-threshold", "force-attribute", "force-remove-attribute")
_REMARK_FLAGS = ("pass-remarks", "pass-remarks-missed", "pass-remarks-analysis")


class LLVMSettings(NamedTuple):
    """Each flag is one whole argument, such as `-unroll-count=4`."""

    # The program that runs what llvmlite lacks, if the user named one.
    opt: str = ""
    # These go to llvmlite and to opt.
    flags: tuple[str, ...] = ()
    shared_flags: tuple[str, ...] = ()
    remark_flags: tuple[str, ...] = ()
    # llvmlite lacks these. Those that load native plugins come first, since a plugin has flags too.
    opt_flags: tuple[str, ...] = ()

    @property
    def has_plugins(self) -> bool:
        return any(flag.startswith("-load-pass-plugin=") for flag in self.opt_flags)

    def sharing(self, given: Mapping[str, object]) -> LLVMSettings:
        """With those of our own flags that LLVM has too. `given` has the ones that are set."""

        def flags(names: tuple[str, ...]) -> tuple[str, ...]:
            values = ((name, given[name]) for name in names if given.get(name, "") != "")
            return tuple(flag for name, value in values for flag in as_flags(name, value))

        return self._replace(shared_flags=flags(_SHARED_OPTIONS), remark_flags=flags(_REMARK_FLAGS))


def llvm_settings(opt: str | None, native_plugins: Sequence[str] = ()) -> LLVMSettings:
    """`opt` is the value of `-llvm-opt`. One from the environment is checked only when needed."""
    llvm = LLVMSettings(os.environ.get(OPT_VARIABLE, "") if opt is None else opt)
    if opt:
        from optpy.pipeline.llvm.installed_opt import checked_opt

        checked_opt(opt)
    if native_plugins:
        from optpy.pipeline.llvm.flags import with_plugins

        llvm = with_plugins(llvm, native_plugins)
    return llvm


def split_options(
    options: Mapping[str, object], declared: Container[str]
) -> tuple[LLVMSettings, dict[str, object]]:
    """The settings that the options of `optpy.run` make, and the options that are not LLVM's.

    `declared` names the options of the passes that were given as objects.
    """
    given = {name.lstrip("-").replace("_", "-"): value for name, value in options.items()}
    opt, plugins = given.get("llvm-opt"), given.get("load-pass-plugin", ())
    paths = plugins if isinstance(plugins, (list, tuple)) else [plugins]
    llvm = llvm_settings(opt if isinstance(opt, str) else None, list(map(str, paths)))
    rest = {}
    for spelling, value in options.items():
        name = spelling.lstrip("-").replace("_", "-")
        if name not in declared and name not in known_options():
            installed_pass(name)  # This loads the installed plugins, which may declare it.
        if name in declared or name in known_options():
            rest[spelling] = value
        elif name not in ("load-pass-plugin", *_REMARK_FLAGS):
            from optpy.pipeline.llvm.flags import with_option

            extended = with_option(llvm, name, value)
            if extended is None:
                rest[spelling] = value
            llvm = extended or llvm
    return llvm.sharing(given), rest


def as_flags(name: str, value: object) -> list[str]:
    values = value if isinstance(value, (list, tuple)) else [value]
    return [f"-{name}={str(each).lower() if isinstance(each, bool) else each}" for each in values]
