"""Generate code for a module, and share out its bytes among the globals."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from optpy.analysis.globals import is_defined_elsewhere
from optpy.asm.exchange import LINKED_NAME, scratch_copy, title_of
from optpy.ir import (
    Constant,
    DINode,
    Function,
    GlobalValue,
    GlobalVariable,
    Module,
    Undef,
)
from optpy.passapi import Context
from optpy.passapi.liveness import decide_liveness
from optpy.passapi.remarks import debug_node
from optpy.passapi.session import Session
from optpy.pipeline.codegen import Target, generate_code
from optpy.pipeline.program import Program
from optpy.registry import OptionValue
from optpy.reports.size.objects import BSS, CODE, DATA, UNWIND, ObjectFile, Piece
from optpy.reports.size.report import SizeReport
from optpy.reports.size.retention import dominators
from optpy.reports.size.views import SymbolSize

_ALIAS = Piece("alias", 0)
# LLVM splits a coroutine `f` into several functions.
_COROUTINE_PART = re.compile(rb"(.+)\.(?:resume|destroy|cleanup)(?:\.\d+)?", re.DOTALL)
# Windows adds the size of the arguments: `_f@8`, `@f@8`, `f@@8`.
_CALLING_CONVENTION = re.compile(rb"(.+)@@\d+|[_@](.+)@\d+", re.DOTALL)


def measure(
    module: Module,
    target: Target,
    warn: Callable[[str], object],
    options: Mapping[str, OptionValue] | None = None,
    sources: Mapping[str, str] | None = None,
) -> SizeReport:
    """`options` are those of globaldce. `sources` is from `source_files`, for a linked module."""
    pieces, unattributed = _share_out(module, target, warn)
    liveness = decide_liveness(module, Context(module, _session=Session(options)))
    above = dominators(liveness, pieces)
    retained = {value: piece.size for value, piece in pieces.items()}
    for value, dominator in reversed(above.items()):
        if dominator is not None:
            retained[dominator] += retained[value]
    files = _files(module, pieces, sources or {})
    names = {value: value.name or _made_up_name(value, module) for value in pieces}
    symbols = [
        SymbolSize(
            name=names[value],
            kind=piece.kind,
            size=piece.size,
            retained=retained[value],
            dominator=names[dominator] if (dominator := above.get(value)) else None,
            file=files[value],
            is_dead=value not in liveness,
        )
        for value, piece in pieces.items()
    ]
    return SizeReport(title_of(module), symbols, unattributed)


def source_files(program: Program) -> dict[str, str]:
    """By its name after linking, the source of the first input that defines each global."""
    sources: dict[str, str] = {}
    for module in program.inputs:
        for value in filter(_is_emitted, module):
            if (linked := program.linked.get(value)) is not None and linked.name:
                sources.setdefault(linked.name, module.source_filename)
    return sources


def _made_up_name(unnamed: GlobalValue, module: Module) -> str:
    """Its number, with as many `@` as tell it from the name of any other global."""
    name = unnamed.reference()
    while name in module:
        name = f"@{name}"
    return name


def _is_emitted(value: GlobalValue) -> bool:
    if is_defined_elsewhere(value) or value.name.startswith("llvm."):
        return False
    return not (isinstance(value, GlobalVariable) and value.section == "llvm.metadata")


def _share_out(
    module: Module, target: Target, warn: Callable[[str], object]
) -> tuple[dict[GlobalValue, Piece], dict[str, int]]:
    """The bytes of each global that is emitted, and by kind those that belong to none."""
    emitted = _with_symbols(module)
    file = ObjectFile(generate_code(emitted, "obj", target, warn))
    symbols, prefix = file.symbols, file.prefix
    # A function's symbol may be decorated, and there may be several.
    parts: Counter[bytes] = Counter()
    defined = {_symbol_name(value.name, prefix) for value in emitted}
    for name, piece in symbols.items():
        if name in defined:
            parts[name] += piece.size
        elif whole := _COROUTINE_PART.fullmatch(name):
            parts[whole[1]] += piece.size
        elif plain := _CALLING_CONVENTION.fullmatch(name):
            parts[prefix + (plain[1] or plain[2])] += piece.size
    renamed: dict[GlobalValue, GlobalValue] = {}
    renamed.update(zip(module.functions, emitted.functions, strict=True))
    renamed.update(zip(module.variables, emitted.variables, strict=True))
    pieces: dict[GlobalValue, Piece] = {}
    for value in filter(_is_emitted, module.global_values):
        if isinstance(value, Function):
            pieces[value] = Piece(CODE, parts[_symbol_name(renamed[value].name, prefix)])
        elif isinstance(value, GlobalVariable):
            name = _symbol_name(renamed[value].name, prefix)
            # On Mach-O, the symbol of a thread-local variable names only its descriptor.
            symbol = symbols.get(name + b"$tlv$init") or symbols.get(name)
            is_loaded = name not in file.unloaded
            pieces[value] = _variable(value, symbol, module) if is_loaded else Piece(DATA, 0)
        else:
            pieces[value] = _ALIAS
    rest = dict.fromkeys((CODE, DATA, BSS, UNWIND), 0)
    for kind, size in file.sections:
        rest[kind] += size
    for kind, size in pieces.values():
        if size:
            rest[kind] -= size
    return pieces, {kind: max(size, 0) for kind, size in rest.items()}


def _with_symbols(module: Module) -> Module:
    """A private or unnamed global would leave no name in the object."""
    if not any(map(_lacks_symbol, module)):
        return module
    copy = scratch_copy(module)
    for value in list(filter(_lacks_symbol, copy)):
        if value.linkage == "private":
            value.linkage = "internal"
        if not value.name:
            value.name = "__unnamed"
    return copy


def _lacks_symbol(value: GlobalValue) -> bool:
    """An ordinary variable needs none, since the IR tells its size and kind."""
    if value.name and value.linkage != "private":
        return False
    if isinstance(value, GlobalVariable):
        return _is_emitted(value) and bool(value.section or value.thread_local)
    return isinstance(value, Function)


def _symbol_name(name: str, prefix: bytes) -> bytes:
    data = name.encode("utf-8", "surrogateescape")
    if data.startswith(b"\x01"):
        return data[1:]
    return data if data.startswith(b"?") else prefix + data


def _variable(variable: GlobalVariable, symbol: Piece | None, module: Module) -> Piece:
    """LLVM emits just the bytes of its type. A private variable has no symbol to tell its kind."""
    layout = module.data_layout
    size = layout.alloc_size(variable.value_type) if layout.is_sized(variable.value_type) else 0
    if symbol is not None:
        return Piece(symbol.kind if symbol.kind in (CODE, BSS) else DATA, size)
    is_plain = not (variable.is_constant or variable.section)
    return Piece(BSS if is_plain and _is_blank(variable.initializer) else DATA, size)


def _is_blank(constant: Constant | None) -> bool:
    return constant is None or constant.is_zero or isinstance(constant, Undef)


def _files(
    module: Module, symbols: Collection[GlobalValue], sources: Mapping[str, str]
) -> dict[GlobalValue, str]:
    described = {value: file for value in symbols if (file := _described_file(value))}
    # The same relative name in two directories is two files.
    paths = {file: os.path.normpath(os.path.join(*file)) for file in described.values()}
    namesakes = Counter(name for name, _ in {(file[1], path) for file, path in paths.items()})
    # A name is relative to its directory, so that of a Rust dependency may be just `src/lib.rs`.
    foreign = _foreign_directories(module, {directory for directory, _ in paths})
    files = {value: sources[value.name] for value in symbols if value.name in sources}
    for value, file in described.items():
        is_clear = namesakes[file[1]] == 1 and file[0] not in foreign
        files[value] = file[1] if is_clear else paths[file]
    # What the compiler made, such as a string literal, goes with the first global that uses it.
    pending = list(files)
    for holder in pending:
        for held in holder.referenced_globals():
            if held not in files and held.has_local_linkage:
                files[held] = files[holder]
                pending.append(held)
    rest = "(unknown)" if module.source_filename == LINKED_NAME else module.source_filename
    return {value: files.get(value, rest) for value in symbols}


def _foreign_directories(module: Module, directories: set[str]) -> set[str]:
    """Those in or under which nothing was compiled."""
    units = module.named_metadata.get("llvm.dbg.cu", ())
    files = [unit.get("file") for unit in units if isinstance(unit, DINode)]
    homes = {str(file.get("directory") or "") for file in files if isinstance(file, DINode)}
    return {each for each in directories if not any(home.startswith(each) for home in homes)}


def _described_file(value: GlobalValue) -> tuple[str, str] | None:
    """The directory and the name of the file that its debug info gives."""
    node = debug_node(value)
    file = None if node is None else node.get("file")
    if not isinstance(file, DINode) or not file.get("filename"):
        return None
    return str(file.get("directory") or ""), str(file.get("filename"))
