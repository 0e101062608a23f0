"""Remove debug info, as LLVM's `StripDebugInfo` does.

Records, locations, subprograms and the named metadata `llvm.dbg.*` and `llvm.gcov` go. A loop keeps
its attributes and loses its locations. As in opt, the module flags stay, and so do value names.
A compile unit that other metadata still reaches stays listed, as the verifier demands.
"""

from __future__ import annotations

from optpy.ir import DINode, GlobalObject, Instruction, MDNode, MDTuple, Metadata, Module
from optpy.ir.bulk_edits import strip_body
from optpy.ir.use_scan import may_have_word
from optpy.passapi import Context, module_pass

# The last two point into debug info.
_ATTACHMENTS = ("dbg", "DIAssignID", "heapallocsite")
_UNITS = "llvm.dbg.cu"
# BPF's relocations name a type by its debug info, and a local type leads to its compile unit.
_ACCESS_INDEX = "llvm.preserve.access.index"


@module_pass("strip-debug", parameters=(), required=True)
def run(module: Module, context: Context) -> bool:
    """Remove all debug info."""
    named = module.named_metadata
    lists = [name for name in named if name.startswith("llvm.dbg.") or name == "llvm.gcov"]
    changed, has_units = bool(lists), _UNITS in named
    for name in lists:
        del named[name]
    for value in module:
        if isinstance(value, GlobalObject) and value.get_metadata("dbg"):
            value.set_metadata("dbg", None)
            changed = True
    stripped: dict[MDNode, Metadata] = {}
    for function in module.functions:
        if function.is_declaration:
            continue
        has_loops = function.may_attach("llvm.loop")
        if may_have_word(function, "#dbg_") or any(map(function.may_attach, _ATTACHMENTS)):
            changed |= strip_body(function, _ATTACHMENTS)
        for instruction in function.instructions() if has_loops else ():
            changed |= _strip_loop(instruction, stripped)
    if has_units and (units := _reached_units(module)):
        named[_UNITS] = units
    return changed


def _reached_units(module: Module) -> list[MDNode]:
    roots: list[object] = [node for nodes in module.named_metadata.values() for node in nodes]
    for value in module:
        if isinstance(value, GlobalObject):
            roots += value.all_metadata(_ACCESS_INDEX)
    for function in module.functions:
        if not function.is_declaration and function.may_attach(_ACCESS_INDEX):
            roots += [each.get_metadata(_ACCESS_INDEX) for each in function.instructions()]
    reached: dict[MDNode, None] = {}
    for node in roots:
        if isinstance(node, DINode | MDTuple) and node not in reached:
            reached[node] = None
            roots += node.fields.values() if isinstance(node, DINode) else node.operands
    return [node for node in reached if isinstance(node, DINode) and node.kind == "DICompileUnit"]


def _strip_loop(instruction: Instruction, stripped: dict[MDNode, Metadata]) -> bool:
    loop = instruction.get_metadata("llvm.loop")
    if not isinstance(loop, MDTuple):
        return False
    if loop not in stripped:
        _strip_locations(loop, stripped)
    new = stripped[loop]
    instruction.set_metadata("llvm.loop", new if isinstance(new, MDNode) else None)
    return new is not loop


def _strip_locations(loop: MDTuple, stripped: dict[MDNode, Metadata]) -> None:
    """Map each list that `loop` reaches to one without locations, or to None if none is left.

    A follow-up attribute holds the attributes of another loop, and so may have locations too.
    """
    pending, entered = [loop], set()
    while pending:
        node = pending[-1]
        if node not in entered:
            entered.add(node)
            parts = (each for each in node.operands if isinstance(each, MDTuple))
            pending += [each for each in parts if each not in entered and each not in stripped]
        elif pending.pop() not in stripped:
            stripped[node] = _without_locations(node, stripped)


def _without_locations(node: MDTuple, stripped: dict[MDNode, Metadata]) -> MDTuple | None:
    kept: list[Metadata] = []
    for operand in node.operands:
        if not isinstance(operand, MDNode):
            kept.append(operand)
        elif not (isinstance(operand, DINode) and operand.kind == "DILocation"):
            kept += filter(None, [stripped.get(operand, operand)])
    if tuple(kept) == node.operands:
        return node
    if all(each is node for each in kept):
        return None
    new = MDTuple(is_distinct=node.is_distinct)
    new.operands = [new if each is node else each for each in kept]
    return new
