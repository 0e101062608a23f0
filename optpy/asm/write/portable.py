"""The text of a function that one process has edited, for another process to write."""

from __future__ import annotations

from optpy import ir
from optpy.asm.read import source_of
from optpy.support.caching import cached_property


class PortableText:
    """Each process has its own copy of the module, and they differ only in function bodies."""

    def __init__(self, module: ir.Module) -> None:
        source = source_of(module)
        assert source is not None
        self._module, self._source = module, source

    def of(self, function: ir.Function) -> str | None:
        """None if it would name something that the other copy lacks, or numbers otherwise."""
        from optpy.asm.write.direct import NeedsLLVM
        from optpy.asm.write.direct.functions import FunctionPrinter

        if not self._suits_direct_writer:
            return None
        printer = FunctionPrinter(self._module)
        try:
            text = printer.edited_definition(function, self._source)
        except NeedsLLVM:
            return None
        return None if printer.new_nodes or printer.new_groups or printer.new_structs else text

    def adopt(self, function: ir.Function, text: str) -> None:
        """The writers take this text from now on, but the function's objects stay as they were."""
        self._source.adopted_texts[function] = text
        function._touch_body()

    @cached_property
    def _suits_direct_writer(self) -> bool:
        """If not, other text may depend on a function's numbers, as a `blockaddress` does."""
        from optpy.asm.write.direct import NeedsLLVM
        from optpy.asm.write.direct.module_text import check_edits

        try:
            check_edits(self._module, self._source)
        except NeedsLLVM:
            return False
        return True
