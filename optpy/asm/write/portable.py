"""The text of a function that one process has edited, for another process to write."""

from __future__ import annotations

from optpy import ir
from optpy.asm.read import source_of


class PortableText:
    """Each process has its own copy of the module, and they differ only in function bodies."""

    def __init__(self, module: ir.Module) -> None:
        source = source_of(module)
        assert source is not None
        self._module, self._source = module, source
        self._is_checked = False

    def of(self, function: ir.Function) -> str | None:
        """None if it would name something that the other copy lacks, or numbers otherwise."""
        from optpy.asm.write.direct import NeedsLLVM
        from optpy.asm.write.direct.functions import FunctionPrinter
        from optpy.asm.write.direct.module_text import check_edits

        printer = FunctionPrinter(self._module)
        try:
            if not self._is_checked:
                check_edits(self._module, self._source)
                self._is_checked = True
            text = printer.edited_definition(function, self._source)
        except NeedsLLVM:
            return None
        return None if printer.new_nodes or printer.new_groups or printer.new_structs else text

    def adopt(self, function: ir.Function, text: str) -> None:
        """The writers take this text from now on, but the function's objects stay as they were."""
        self._source.adopted_texts[function] = text
        function._touch_body()
