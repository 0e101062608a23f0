"""Writing what LLVM would print for a module, without a round trip of all of it through LLVM.

Most of the result is the canonical text that the module was read from, with new numbers. This is
for the edits that our own passes make. For anything that it does not expect, it raises `NeedsLLVM`.

    module_text     the whole, from its parts
    functions       the text of a function that was edited
    nodes           which metadata nodes are left, and their order
    structs         the same for named types
    groups          the same for attribute groups
    numbers         giving things their new numbers
    predecessors    the order in the comments on blocks
    changed_parts   the excerpt that LLVM verifies
"""

from optpy.asm.write.direct.groups import GroupNumbers
from optpy.asm.write.direct.predecessors import with_predecessors_sorted

__all__ = ["GroupNumbers", "NeedsLLVM", "with_predecessors_sorted"]


class NeedsLLVM(Exception):
    """Only LLVM can tell what it would print. The message says why."""
