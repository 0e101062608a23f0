"""Write the result in the input's syntax, by editing the user's text.

Each construct has three texts: `written` by the user, printed by LLVM `before` the passes, and
printed by us `after` them. What is the same before and after keeps the user's spelling. Only the
difference is translated into the user's dialect.

    input_syntax, check                 the entry point, and the check of its output
    edits, top_level, unused_entities   the whole text
    instructions, headers, functions    lines that changed
    patch_references                    unchanged lines that refer to something changed
    attribute_lists, spelling           attributes and constants in the user's dialect
    inference                           the pointee types, which the IR does not have
    names, bodies, markers, nodes       matching the user's globals, lines and nodes to the IR's
"""

from optpy.dialect.edit.input_syntax import InputSyntax
