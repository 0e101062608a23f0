"""Text for people: what `repr` shows. This is the printer that `optpy.ir.lazy` declares."""

from __future__ import annotations

from typing import cast

from optpy import ir
from optpy.asm.read import Source, source_of
from optpy.asm.write.print_globals import GlobalPrinter
from optpy.asm.write.writer import write_unnumbered
from optpy.errors import OptpyError

_LARGE_FUNCTION = 100
_LONGEST_MODULE_REPR = 8000
_MOST_NAMES = 8


class _DisplayPrinter(GlobalPrinter):
    """Unnamed values keep the numbers that they were read with, while those still ascend."""

    def attribute_group(self, attributes: ir.AttributeSet) -> list[str]:
        spelling = super().attribute_group(attributes)
        return self.attributes(attributes) if attributes in self.new_groups else spelling

    def name(self, value: ir.Local | ir.GlobalValue) -> str:
        if not value._spelling and value not in self.numbers:
            if isinstance(value, ir.GlobalValue):
                if value.module is not None:
                    self.number_globals(value.module)
            elif value.function is not None and value.type is not ir.VOID:
                return _new_local_numbers(value.function).number_of(value)
        return super().name(value)


class _NewLocalNumbers:
    """Numbers for a function's new, unnamed values that no other has, so the rest keep theirs."""

    def __init__(self, function: ir.Function) -> None:
        every: list[ir.Local] = [*function.arguments]
        for block in function.blocks:
            every += [block, *block]
        taken = [int(v._spelling[1:]) for v in every if v._spelling and not v.name]
        new = [value for value in every if not value._spelling and value.type is not ir.VOID]
        self.revision, self.size = function.revision, len(every)
        self._first = max(taken, default=-1) + 1
        self._numbers = {value: number for number, value in enumerate(new, self._first)}

    def number_of(self, value: ir.Local) -> str:
        return f"%{self._numbers.setdefault(value, self._first + len(self._numbers))}"


def _new_local_numbers(function: ir.Function) -> _NewLocalNumbers:
    """In a large function, later values get the next numbers, so that `repr` need not walk it."""
    known = cast("_NewLocalNumbers | None", function._display_numbers)
    if known is None or (known.revision != function.revision and known.size < _LARGE_FUNCTION):
        known = function._display_numbers = _NewLocalNumbers(function)
    return known


class _SummaryPrinter(_DisplayPrinter):
    def attributes(self, attributes: ir.AttributeSet, in_group: bool = False) -> list[str]:
        return []

    def attribute_group(self, attributes: ir.AttributeSet) -> list[str]:
        return []


def show(part: object) -> str:
    if isinstance(part, ir.Module):
        return _module_text(part)
    if isinstance(part, ir.GlobalValue):
        return listing(part)
    printer = _DisplayPrinter(_module_of(part))
    if isinstance(part, ir.Block):
        return "\n".join(printer.block(part))
    if isinstance(part, ir.Instruction):
        return printer.instruction(part)
    if isinstance(part, ir.DebugRecord):
        return printer.debug_record(part)
    if isinstance(part, ir.AttributeSet):
        return " ".join(printer.attributes(part))
    if isinstance(part, (ir.MDTuple, ir.DINode)):
        printer.source = cast("Source | None", part._loader) or _source_of_operands(part)
        return printer.node_definition(part)
    return printer.metadata(cast(ir.Metadata, part))


def listing(value: ir.GlobalValue, *, renumber: bool = False) -> str:
    """A global's definition. Without `renumber`, lines that no edit touched stay the same."""
    printer = _DisplayPrinter(value.module)
    if not isinstance(value, ir.Function) or value.is_declaration:
        return printer.header(value)
    value._display_numbers = None
    if renumber:
        printer.number_locals(value)
    blocks = [printer.block(block) for block in value.blocks]
    if not value.entry.name:
        del blocks[0][0]
    body = "\n\n".join(map("\n".join, blocks))
    return f"{printer.header(value)}\n{body}\n}}"


def edited_metadata(module: ir.Module) -> dict[str, str]:
    """The lines of named metadata, and of the nodes that were edited or made for it, by name."""
    printer = _DisplayPrinter(module)
    lines = [printer.named_metadata(name, nodes) for name, nodes in module.named_metadata.items()]
    read = printer.source.nodes.values() if printer.source else ()
    lines += [printer.node_definition(node) for node in list(read) if node._is_edited]
    lines += [printer.node_definition(node) for node in printer.new_nodes]
    return {line.partition(" = ")[0]: line for line in lines}


def overview(module: ir.Module) -> str:
    """The text of a small module, and the names in a large one."""
    source = source_of(module)
    if source is None or len(source.text) <= _LONGEST_MODULE_REPR:
        text = _module_text(module)
        if len(text) <= _LONGEST_MODULE_REPR:
            return text
    lines = [f"<module {module.name!r}; print() shows its text"]
    for kind in ("functions", "variables", "aliases", "ifuncs"):
        if values := getattr(module, kind):
            names = [value.reference()[:60] for value in values[:_MOST_NAMES]]
            names += ["..."] * (len(values) > _MOST_NAMES)
            lines.append(f"  {kind} ({len(values)}): {', '.join(names)}")
    return "\n".join(lines) + ">"


def picture(function: ir.Function) -> str | None:
    from optpy.asm.write.cfg_picture import cfg_svg

    return cfg_svg(function)


def reference(value: ir.Value) -> str:
    return _DisplayPrinter(_module_of(value)).value(value)


def summary(instruction: ir.Instruction) -> str:
    return _SummaryPrinter(_module_of(instruction)).operation(instruction)


def _module_text(module: ir.Module) -> str:
    from optpy.asm.write.saving import write_module

    try:
        return write_module(module, verify=False).decode("utf-8", "surrogateescape")
    except OptpyError:
        return write_unnumbered(module)  # A module that is half built is still worth a look.


def _module_of(part: object) -> ir.Module | None:
    if isinstance(part, ir.DebugRecord):
        part = part.instruction
    if isinstance(part, ir.Local):
        part = part.function
    return part.module if isinstance(part, ir.GlobalValue) else None


def _source_of_operands(node: ir.MDNode) -> Source | None:
    loaders = (operand._loader for operand in node._open() if isinstance(operand, ir.MDNode))
    return cast("Source | None", next(filter(None, loaders), None))
