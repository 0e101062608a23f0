"""Old IR in, and the result out as edits to the user's own text.

Three texts describe each thing: the user's *own*, the canonical one from *before* the passes, and
what our printer says *now*. What is the same before and now keeps the user's spelling. Only the
difference is translated into the user's dialect.

    lexing, scanner, parts, user_text    reading any dialect, without judging it
    upgrade, folding, removed            old IR that LLVM 22 refuses
    layouts                              what an older LLVM makes of a missing data layout
    lifetimes                            the lifetime markers that do not reach the module
    names, bodies, markers, nodes        which of the user's globals, lines and nodes is which
    terms, inference                     the pointee types, which the IR does not have
    vocabulary, words, spelling          attributes and constants in the user's dialect
    mending                              kept text that names something changed
    instructions, headers, functions     lines that changed
    edits, top_level, garbage            the whole text
    answer, check                        the way in, and the proof that the text is the module
"""

from __future__ import annotations


class Unwritable(Exception):
    """The result cannot be written in the input's dialect. The message says why."""
