"""Writing the result in the input's syntax, as edits to the user's own text.

Three texts describe each thing: the user's *own*, the canonical one from *before* the passes, and
what our printer says *now*. What is the same before and now keeps the user's spelling. Only the
difference is translated into the user's dialect.

    input_syntax, check                 the way in, and the proof that the text is the module
    edits, top_level, unused_entities   the whole text
    instructions, headers, functions    lines that changed
    patch_references                    unchanged lines that name something changed
    attribute_lists, spelling           attributes and constants in the user's dialect
    inference                           the pointee types, which the IR does not have
    names, bodies, markers, nodes       which of the user's globals, lines and nodes is which
"""

from optpy.dialect.edit.input_syntax import InputSyntax
