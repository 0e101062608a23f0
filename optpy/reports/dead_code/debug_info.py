"""What the text of an input tells of its compilation. Parsing all its metadata would be slow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from optpy.asm.exchange import scratch_copy
from optpy.asm.read import Source, source_of
from optpy.asm.write import is_as_read
from optpy.ir import DINode, Module
from optpy.reports.dead_code.definitions import is_system_path, path_of

_INLINED = re.compile(r"scope: !(\d+), inlinedAt: !(\d+)")
_FILE = re.compile(r", file: !(\d+), line: ")
# `globalopt` writes these, and no front end does.
_OPTIMIZED_GLOBAL = re.compile(
    r'\n(?:(?:define|declare|@)[^"\n]* local_unnamed_addr\b|define internal fastcc )'
)
_TBAA_ROOT = re.compile(r'!"Simple C(?:/C)?\+\+ TBAA"')
_OPTIMIZED_RUST = re.compile(r"\ndefine .* noundef ")


def is_rust(module: Module) -> bool:
    return "rustc version" in producer(module)


def producer(module: Module) -> str:
    """Empty for IR that was written by hand."""
    nodes = module.named_metadata.get("llvm.ident", ())
    return " ".join(str(each) for node in nodes for each in getattr(node, "operands", ()))


def is_optimized(module: Module) -> bool:
    source = _source(module)
    text, nodes = source.text, source.node_table.start
    if text.find("DISPFlagOptimized", nodes) >= 0 or _OPTIMIZED_GLOBAL.search(text, 0, nodes):
        return True
    if is_rust(module):
        return _OPTIMIZED_RUST.search(text, 0, nodes) is not None
    # With `-O1 -disable-llvm-passes`, only the front end's hints for the optimizer show.
    if _TBAA_ROOT.search(text, nodes) and " optnone " not in text:
        return True
    # clang calls a unit optimized with `-O0 -flto` too, but at -O0 it marks functions `noinline`.
    is_for_lto = module.flag("EnableSplitLTOUnit") is not None
    return not is_for_lto and text.find("isOptimized: true", nodes) >= 0 and "noinline" not in text


def inlined_subprograms(module: Module) -> Iterator[tuple[DINode, DINode]]:
    """Pairs of the subprogram of a function, and one that is inlined into it at any depth.

    Those of system headers are left out. They are the most by far, and are never reported.
    """
    source = _source(module)
    found = dict.fromkeys(_INLINED.findall(source.text, source.node_table.start))
    hosts: dict[DINode, DINode | None] = {}
    subprograms: dict[DINode, DINode | None] = {}

    @cache
    def is_system_file(number: str) -> bool:
        file = source.node(int(number))
        return isinstance(file, DINode) and is_system_path(path_of(file))

    @cache
    def is_system_scope(number: str) -> bool:
        file = _FILE.search(source.text, *source.node_table.span(int(number)))
        return file is not None and is_system_file(file[1])

    for scope, call in found:
        if is_system_scope(scope):
            continue
        callee = subprogram_of(source.node(int(scope)), subprograms)
        outermost = _follow(source.node(int(call)), "inlinedAt", hosts)
        if callee is not None and (host := subprogram_of(outermost, subprograms)) is not None:
            yield host, callee


def subprogram_of(node: object, known: dict[DINode, DINode | None]) -> DINode | None:
    """The subprogram around a location, a block or a static local. `known` saves walks."""
    found = _follow(node, "scope", known)
    return found if found is not None and found.kind == "DISubprogram" else None


def _follow(node: object, field: str, known: dict[DINode, DINode | None]) -> DINode | None:
    """The last node in a chain of `field`s, which also ends at a subprogram."""
    chain, last = [], None
    while isinstance(node, DINode):
        if node in known:
            last = known[node]
            break
        chain.append(node)
        known[node], last = None, node
        node = None if node.kind == "DISubprogram" else node.get(field)
    known.update(dict.fromkeys(chain, last))
    return last


def _source(module: Module) -> Source:
    source = source_of(module) if is_as_read(module) else None
    source = source or source_of(scratch_copy(module))
    assert source is not None
    return source
