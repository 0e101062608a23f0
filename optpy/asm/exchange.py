"""Handing a whole module to LLVM's passes or linker, and taking back what they make of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from optpy.asm.read import read_canonical, source_of
from optpy.asm.write import convert_unnumbered, is_as_read, unnumbered_bytes
from optpy.ir import Function, Module

# A linked module has the name that llvm-link gives it, so that its text is the same.
LINKED_NAME = "llvm-link"


def title_of(module: Module) -> str:
    """What a message calls the module."""
    return "the linked module" if module.name == LINKED_NAME else module.name


def text_for_llvm(module: Module) -> bytes:
    source = source_of(module)
    if source is not None and is_as_read(module):
        return source.text.encode("latin-1")
    return unnumbered_bytes(module)


def module_from_llvm(text: bytes, name: str, is_verified: bool = True) -> Module:
    module = read_canonical(text.decode("latin-1"), name)
    source = source_of(module)
    assert source is not None
    source.is_verified = is_verified
    return module


def scratch_copy(module: Module) -> Module:
    """A module to edit in place of this one. Only an edited module costs a round trip."""
    source = source_of(module)
    if source is not None and is_as_read(module):
        return read_canonical(source.text, module.name)
    return module_from_llvm(convert_unnumbered(unnumbered_bytes(module), True, "text"), module.name)


def reorder_functions(module: Module, order: Sequence[Function]) -> None:
    """`order` has each of the module's functions once."""
    moved = [new for old, new in zip(module.functions, order, strict=True) if new is not old]
    if moved:
        others = [value for value in module._globals if not isinstance(value, Function)]
        module._globals = dict.fromkeys([*others, *order])
    for function in moved:
        function._note_edit()
        module._needs_numbering |= not function.name


def inherit_inputs(new: Module, old: Iterable[Module]) -> None:
    """Remember what the user gave us, whose syntax `new` can no longer be written in."""
    heir = source_of(new)
    if heir is not None:
        heir.earlier_inputs += tuple(given for s in map(source_of, old) if s for given in s.inputs)


def replace_contents(module: Module, new: Module) -> None:
    """Give `module` all that is in `new`.

    The old contents go to `new`, so a function that someone still holds stays whole and readable.
    It can no longer be edited, because the edit would not show in `module`.
    """
    new.name, new.source_filename = module.name, module.source_filename
    inherit_inputs(new, [module])
    _keep_containers(module, new)
    # A program may have given the module attributes of its own.
    new.__dict__ = module.__dict__ | new.__dict__
    module.__dict__, new.__dict__ = new.__dict__, module.__dict__
    for owner in (module, new):
        for value in owner._globals:
            value._module = owner
    new._is_stale = True
    old_source = source_of(new)
    if old_source is not None:
        old_source.is_stale = True


def _keep_containers(old: Module, new: Module) -> None:
    """Move the layout, comdats and lists of named metadata over, so that edits to them show."""
    kept, fresh = old.data_layout, new.data_layout
    if kept.text == fresh.text:
        kept.__dict__, fresh.__dict__ = fresh.__dict__, kept.__dict__
        old.data_layout, new.data_layout = fresh, kept
    for name in new._comdats.keys() & old._comdats.keys():
        old._comdats[name].selection = new._comdats[name].selection
        new._comdats[name] = old._comdats[name]
    for value in new._globals:
        if value._comdat is not None:
            value._comdat = new._comdats.get(value._comdat.name, value._comdat)
    table, lists = old.named_metadata, dict(old.named_metadata)
    old.named_metadata = {name: list(nodes) for name, nodes in lists.items()}
    table.clear()
    for name, nodes in new.named_metadata.items():
        table[name] = lists[name] if isinstance(lists.get(name), list) else []
        table[name][:] = nodes
    new.named_metadata = table
