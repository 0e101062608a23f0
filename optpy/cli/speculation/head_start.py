"""Setting LLVM to work on the input before Python has even imported the rest of the command."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from optpy.cli.speculation import LARGE_MODULE_BYTES
from optpy.cli.speculation.huge_pages import use_huge_pages
from optpy.native import NativeError, helpers
from optpy.support.processes import CAN_FORK, usable_cores

# LLVM's objects and the copies of the text take about this many times the input's size.
_HEAP_PER_INPUT_BYTE = 16
# A larger input may be over the command's limit, and a head start would be no gain beside it.
_LARGEST_GUESS_BYTES = 1 << 28


def guess_and_begin(arguments: Sequence[str]) -> None:
    """The command line has not been read yet, so this is a guess, and nothing rests on it."""
    paths = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word.endswith((".ll", ".bc")) and before not in ("-o", "--o") and os.path.isfile(word)
    ]
    cores = re.findall(r" --?j(?:obs)?[ =]?(\d+)", " ".join(["", *arguments]))
    is_hidden = any(word.startswith("@") for word in arguments)
    may_overlap = not is_hidden and (int(cores[-1] if cores else 0) or usable_cores()) > 1
    if len(paths) != 1:
        return
    with suppress(OSError, NativeError), open(paths[0], "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > _LARGEST_GUESS_BYTES:
            return
        if size >= LARGE_MODULE_BYTES:
            use_huge_pages(size * _HEAP_PER_INPUT_BYTE)
        if may_overlap:
            helpers.may_fork, data = CAN_FORK, file.read()
            helpers.begin("modules.convert", data, paths[0].endswith(".bc"), True, "text")
