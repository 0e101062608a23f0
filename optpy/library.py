"""optpy from Python: read a module, run passes on it, write it."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from optpy.asm.prepare import decode_input, decode_members
from optpy.asm.write import write_module
from optpy.errors import InputError, OptpyWarning, OutputError, PipelineError
from optpy.ir import Module
from optpy.passapi import Pass, Remark
from optpy.passapi.options import checked_options, known_options
from optpy.passapi.session import Listener, Session
from optpy.passes.verify import check_module
from optpy.pipeline.checks import check_input
from optpy.pipeline.driver import Driver
from optpy.pipeline.plan import plan, unread_flags
from optpy.pipeline.route import Route
from optpy.pipeline.settings_for_llvm import split_options
from optpy.support.files import MAX_INPUT_SIZE, OutputFile, read_file, write_file, write_files
from optpy.support.printable import printable_lines

if TYPE_CHECKING:
    from optpy.reports.dead_code import DeadCode
    from optpy.reports.size import SizeReport

__all__ = [
    "Result",
    "dead_code",
    "link",
    "load",
    "parse",
    "run",
    "save",
    "size_report",
    "to_llvmlite",
    "verify",
]


class Result:
    """What a run did. It is true if anything changed.

    `changed_by` names the passes that changed something. `statistics` has, for each pass, the
    lines of `-stats`. `remarks` is empty unless they were asked for.
    """

    def __init__(
        self,
        changed_by: Iterable[str],
        statistics: dict[str, dict[str, int]],
        remarks: Iterable[Remark],
    ) -> None:
        self.changed_by = tuple(changed_by)
        self.changed = bool(self.changed_by)
        self.statistics = statistics
        self.remarks = tuple(remarks)

    def __bool__(self) -> bool:
        return self.changed

    def __repr__(self) -> str:
        return f"Result(changed_by={self.changed_by}, statistics={self.statistics})"


def load(
    path: str | os.PathLike[str], *, verify: bool = True, max_input_size: int = MAX_INPUT_SIZE
) -> Module:
    """Read a file of text or bitcode. A `max_input_size` of 0 lifts the limit on its bytes."""
    return parse(read_file(path, max_input_size), name=os.fspath(path), verify=verify)


def parse(source: object, *, name: str = "<string>", verify: bool = True) -> Module:
    """Read text, bytes of text or bitcode, or a module of `llvmlite.ir` or `llvmlite.binding`."""
    return Route(_warn, verifies=verify).load(decode_input(name, _as_bytes(source)))


def link(
    inputs: Iterable[Module | str | os.PathLike[str]],
    *,
    verify: bool = True,
    only_needed: bool = False,
    ignore_non_bitcode: bool = False,
) -> Module:
    """Link modules, files and archives into a new module, as `-link` and its two flags do.

    The inputs stay as they are.
    """
    if isinstance(inputs, (Module, str, bytes, os.PathLike)):
        raise InputError("optpy.link takes a list of modules or paths")
    route = Route(_warn, verifies=verify)
    return route.link(_files(inputs, route, verify, ignore_non_bitcode), only_needed)


def _files(
    inputs: Iterable[object], route: Route, verify: bool, ignore_non_bitcode: bool
) -> list[list[Module]]:
    files = []
    for given in inputs:
        if isinstance(given, Module):
            if verify:
                check_input(given)
            files.append([given])
        elif isinstance(given, (str, os.PathLike)):
            name, data = os.fspath(given), read_file(given)
            members = decode_members(name, data, MAX_INPUT_SIZE, ignore_non_bitcode)
            files.append(list(map(route.load, members)))
        else:
            raise InputError(f"cannot link a {type(given).__name__}; optpy.parse makes a module")
    return files


def run(
    module: Module,
    pipeline: str | Pass[Any] | Iterable[str | Pass[Any]],
    *,
    options: Mapping[str, bool | int | str | Iterable[str]] | None = None,
    remarks: bool = False,
    verify: bool = True,
    syntax: str | None = None,
) -> Result:
    """Run what `-passes=` would on `module`, in place. `pipeline` may also be a pass, or a list
    of passes and pipelines.

    `options` are the passes' flags without their dash, such as `{"enable-vfe": False}`.
    `syntax` is the one that you will `save` in: the passes skip edits that it cannot express.
    """
    if not isinstance(module, Module):
        raise InputError(f"expected a module from optpy.parse or optpy.load, not {type(module)}")
    parts = (
        list(pipeline)
        if isinstance(pipeline, Iterable) and not isinstance(pipeline, str)
        else [pipeline]
    )
    for part in parts:
        if not isinstance(part, (str, Pass)):
            hint = '; write @optpy.function_pass("name") above it' if callable(part) else ""
            raise PipelineError(f"{part!r} is neither a pass nor the text of a pipeline{hint}")
    declared = {name for part in parts if isinstance(part, Pass) for name in part.options}
    llvm, our_options = split_options(options or {}, declared)
    stages = plan(parts, llvm)
    for flag in unread_flags(stages, llvm):
        _warn(f"{flag} has no effect: no pass in the pipeline reads it")
    # A pass that is given as an object may since have lost its name to another.
    known = known_options()
    for step in (step for stage in stages for step in stage):
        known |= step.definition.options
    defaults = {name: option.default for name, option in known.items()}
    listener = _Collector(remarks)
    session = Session(defaults | checked_options(our_options, known), listener)
    driver = Driver(session)
    if verify:
        check_input(module)
    Route(_warn, verifies=verify, syntax=syntax).transform(module, stages, driver, writes=False)
    write_files(listener.files)
    statistics: dict[str, dict[str, int]] = {}
    for (pass_name, description), count in session.statistics.items():
        statistics.setdefault(pass_name, {})[description] = count
    return Result(driver.changed_by, statistics, listener.remarks)


def verify(module: Module) -> None:
    """Raise `VerifyError` if the module breaks a rule."""
    check_module(module)


def save(
    module: Module,
    path: str | os.PathLike[str],
    *,
    bitcode: bool | None = None,
    syntax: str | None = None,
    filetype: str | None = None,
    cpu: str = "",
    features: str = "",
    relocation_model: str = "",
) -> None:
    """Verify the module and write it, whole or not at all: as bitcode if `path` ends in `.bc`.

    `syntax` is `current` (LLVM 22's), `llvm-14` to `llvm-21`, or `input`, which is the default if
    the input has typed pointers. A `filetype` of `obj` or `asm` writes machine code instead, and
    the last three are then as `-mcpu`, `-mattr` and `-relocation-model`.
    """
    if filetype not in (None, "obj", "asm") or (filetype and (bitcode or syntax)):
        raise OutputError("filetype is 'obj' or 'asm', and goes with neither bitcode nor syntax")
    check_module(module, with_llvm=False)
    as_bitcode = os.fspath(path).endswith(".bc") if bitcode is None else bitcode
    target = cpu, features, relocation_model
    route = Route(_warn, syntax=syntax, writes_bitcode=as_bitcode, filetype=filetype, target=target)
    write_file(path, route.write(module))


def dead_code(
    inputs: Module | str | os.PathLike[str] | Iterable[Module | str | os.PathLike[str]],
    *,
    roots: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    baseline: str | os.PathLike[str] | None = None,
    update_baseline: bool = False,
    only_needed: bool = False,
    ignore_non_bitcode: bool = False,
) -> DeadCode:
    """What the program never uses, as `-link -dead-code` finds it. The inputs stay as they are.

    Give the inputs themselves, since `link` drops some dead code. `roots` are globs for the entry
    points besides `main`. With `update_baseline`, all findings go to `baseline`, and are returned.
    """
    from optpy.pipeline.program import Program
    from optpy.reports import dead_code as report

    def listed(texts: str | Iterable[str]) -> tuple[str, ...]:
        return (texts,) if isinstance(texts, str) else tuple(texts)

    if update_baseline and baseline is None:
        raise PipelineError("update_baseline needs a baseline")
    ignored, route = report.Ignored(listed(ignore)), Route(_warn)
    is_list = isinstance(inputs, Iterable) and not isinstance(inputs, (Module, str, bytes))
    given = list(cast("Iterable[object]", inputs)) if is_list else [inputs]
    files = _files(given, route, True, ignore_non_bitcode)
    if len(files) == 1 and len(files[0]) == 1:
        program = Program.of(files[0][0])
    else:
        program = route.link_program(files, only_needed, pins_unneeded=True)
    session = Session({"internalize-public-api-list": listed(roots)}, _Collector(False))
    found = report.find_dead_code(program, session, ignored)
    if baseline is not None and update_baseline:
        report.check_replaceable(os.fspath(baseline))
        write_file(baseline, report.baseline_bytes(found))
    elif baseline is not None:
        return report.read_baseline(os.fspath(baseline)).new_in(found)
    return found


def size_report(
    module: Module, *, cpu: str = "", features: str = "", relocation_model: str = ""
) -> SizeReport:
    """Measure the module as `-size-report` does. The target's settings are as for `save`."""
    from optpy.pipeline.codegen import Target
    from optpy.reports.size import measure

    if not isinstance(module, Module):
        raise InputError(f"expected a module from optpy.parse or optpy.load, not {type(module)}")
    check_module(module)
    return measure(module, Target(cpu, features, relocation_model), _warn)


def to_llvmlite(module: Module, context: Any = None) -> Any:
    """A `llvmlite.binding.ModuleRef`, in llvmlite's global context unless you give one."""
    from optpy.native.host import parse_in_this_process

    # Only what has passed the verifier is safe to parse here: LLVM aborts on some faults.
    check_module(module)
    return parse_in_this_process(write_module(module, bitcode=True), module.name, context)


def _as_bytes(source: object) -> bytes:
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    is_llvmlite = any(cls.__module__.startswith("llvmlite.") for cls in type(source).__mro__)
    if not (isinstance(source, str) or is_llvmlite):
        hint = "; optpy.load reads a file" if isinstance(source, os.PathLike) else ""
        raise InputError(f"cannot parse a {type(source).__name__}{hint}")
    try:
        return str(source).encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise InputError(f"the text is not valid Unicode: {error}") from None


def _warn(message: str) -> None:
    warnings.warn(message, OptpyWarning, stacklevel=2)


class _Collector(Listener):
    def __init__(self, keeps_remarks: bool) -> None:
        self.remarks: list[Remark] = []
        self.files: list[OutputFile] = []
        self._keeps_remarks = keeps_remarks

    def wants_remarks(self, kind: str, pass_name: str) -> bool:
        return self._keeps_remarks

    def remark(self, remark: Remark) -> None:
        self.remarks.append(remark)

    def warning(self, message: str) -> None:
        _warn(message)

    def report(self, text: str) -> None:
        print(printable_lines(text.removesuffix("\n")), file=sys.stderr)

    def file(self, path: str, data: bytes) -> None:
        self.files.append(OutputFile(path, data))
