"""Print typed text as LLVM 14's `opt -S` would, so that golden tests of that time match.

    %v = load i32,i32 * %p, !range !{i32 0, i32 2}   =>   %v = load i32, i32* %p, align 4, !range !0

The text comes from `edit`, which has checked it against the module. Only its spelling changes here.

    printer                 the order of a module, and the headers of its globals
    bodies                  blocks and instructions
    operands                types and constants
    attributes, intrinsics  the order and the groups of attributes, and those that LLVM supplies
    queries                 metadata and default alignments, which LLVM 22 prints as LLVM 14 did
"""

from optpy.dialect.llvm14.printer import write_as_llvm_14
