"""The warm process: it imports the programs once, and forks for each command.

Its standard input is a socket. Each request is one byte, which carries the command's three
streams, and then a message.

Forking a helper would be a third of a small command's time, so LLVM reads and writes small modules
in the command's own process. If that dies inside LLVM, it has no status, and the test is run cold.
"""

from __future__ import annotations

import gc
import io
import mmap
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from optpy.cli import run_command
from optpy.cli.arguments import split_words
from optpy.cli.flags import FLAGS
from optpy.cli.foreign_flags import unreserved_flags
from optpy.native import binding, helpers
from optpy.native.limits import crash_quietly
from optpy.pipeline.llvm.catalog import LLVMS
from optpy.pipeline.no_ops import is_no_op
from optpy.pipeline.plugins import any_installed
from optpy.pipeline.text import Element, parse_pipeline
from optpy.registry import PASSES, RESERVED_NAMES
from optpy.support.processes import Channel

_OPTPY_ENTRIES = ("optpy.cli:", "optpy.testing.recording:optpy")
_SAMPLE = b"""
@kept = global i32 0
@dead = internal constant [2 x i8] c"x\\00"
declare void @sink(ptr) nounwind
define internal i32 @leaf(i32 %x, i32 %unused) {
  %sum = add i32 %x, 1
  ret i32 %sum
}
define i32 @main(i1 %c) {
  %slot = alloca [2 x i32]
  store i32 1, ptr @kept
  store i32 2, ptr @kept
  br i1 %c, label %then, label %done
then:
  %field = getelementptr i32, ptr %slot, i64 1
  call void @sink(ptr %field)
  br label %done
done:
  %loaded = load i32, ptr @kept, !note !{}
  %result = call i32 @leaf(i32 %loaded, i32 0)
  ret i32 %result
}
"""


def serve() -> None:
    gc.disable()
    functions = {entry: _function(entry) for entry in sys.argv[1:]}
    _warm_up()
    connection = socket.socket(fileno=0)
    channel = Channel(connection.makefile("rb"), connection.makefile("wb"))
    is_in_llvm: dict[int, mmap.mmap] = {}
    while True:
        mark, descriptors, _, _ = socket.recv_fds(connection, 1, 3)
        if not mark:
            return
        verb, *details = channel.receive()
        if verb == "wait":
            status = os.waitstatus_to_exitcode(os.waitpid(details[0], 0)[1])
            channel.send(None if is_in_llvm.pop(details[0])[0] else status)
            continue
        flag = mmap.mmap(-1, 1)  # Both processes see this byte.
        pid = os.fork()
        if pid == 0:
            helpers.expendable = partial(flag.__setitem__, 0)
            _run(functions[details[0]], descriptors, *details)
        for descriptor in descriptors:
            os.close(descriptor)
        is_in_llvm[pid] = flag
        channel.send(pid)


def _function(entry: str) -> Any:
    module, _, name = entry.partition(":")
    return getattr(import_module(module), name)


def _warm_up() -> None:
    """Run optpy on a sample, so that its lazy imports and regular expressions are loaded.

    LLVM is only loaded here. The sample runs in a helper process, and so leaves nothing in it.
    Other passes are quick to import, and all that is loaded makes every fork slower.
    """
    crash_quietly()
    binding.load()
    for module in ("optpy.native.modules", "optpy.native.targets"):
        import_module(module)
    reader, writer = os.pipe()
    os.write(writer, _SAMPLE)
    os.close(writer)
    run_command(["optpy", "-globaldce", "-passes=deadargelim,dse", f"/dev/fd/{reader}"])
    os.close(reader)
    gc.collect()


def _run(
    function: Any,
    descriptors: Sequence[int],
    entry: str,
    argv: list[str],
    folder: str,
    environment: dict[str, str],
    umask: int,
) -> NoReturn:
    status = 1
    try:
        _take_streams(descriptors)
        os.chdir(folder)
        os.umask(umask)
        if entry.startswith(_OPTPY_ENTRIES) and _may_load_plugins(argv[1:]):
            os.execve(argv[0], argv, environment)
        for name in environment.keys() - os.environ.keys():
            os.environ[name] = environment[name]
        sys.argv = argv
        status = _status_of(function)
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def _take_streams(descriptors: Sequence[int]) -> None:
    """Python's stream objects remember what they were opened on, so they are made anew."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(descriptors[number], number)
        os.close(descriptors[number])
        old = getattr(sys, name)
        buffering = 0 if number and old.write_through else -1
        binary: Any = open(number, "wb" if number else "rb", buffering, closefd=False)  # noqa: SIM115
        new = io.TextIOWrapper(
            binary, old.encoding, old.errors, "\n", old.line_buffering, old.write_through
        )
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def _status_of(function: Any) -> int:
    try:
        code = function()
    except SystemExit as leaving:
        code = leaving.code
    if code is None or isinstance(code, int):
        return code or 0
    print(code, file=sys.stderr)
    return 1


def _may_load_plugins(arguments: Sequence[str]) -> bool:
    """A plugin could behave differently after a fork, so such a command starts a new Python."""
    if any(argument.startswith("@") for argument in arguments):
        return True  # A response file may be a pipe, which can be read only once.
    with suppress(Exception):
        if unreserved_flags(arguments) and any_installed():
            return True
        pipelines = []
        for name, value in split_words(arguments, FLAGS):
            if name in ("load-pass-plugin", "print-passes", "help"):
                return True
            if name == "passes" or value is None:
                pipelines.append(value or name or "")
        return not all(_is_built_in(each) for text in pipelines for each in parse_pipeline(text))
    return True


def _is_built_in(element: Element) -> bool:
    if element.children is not None:
        return all(map(_is_built_in, element.children))
    spelled = str(element)
    name = spelled if spelled in PASSES else element.name
    if name in PASSES:
        return name in RESERVED_NAMES or not any_installed()
    return spelled in LLVMS or name in LLVMS or is_no_op(spelled)
