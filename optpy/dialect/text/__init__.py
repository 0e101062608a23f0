"""Reading the user's text in any dialect, and telling which LLVM it is for."""

from optpy.dialect.text.entities import (
    Statement,
    blank_comments,
    gap_of,
    in_code,
    normal,
    splice,
    statements,
    without_comments,
)
from optpy.dialect.text.layouts import older_layouts
from optpy.dialect.text.scanner import OPERAND_ROLES, Item, Scanner, Slot, opens_node
from optpy.dialect.text.statement_fields import (
    CALLS,
    HeaderParts,
    InstructionParts,
    NodeParts,
    constant_parts,
    node_parts,
)
from optpy.dialect.text.type_variables import (
    TypeTerm,
    Unknown,
    resolved,
    result_of,
    show,
    structure,
    unify,
)
from optpy.dialect.text.user_text import UserText, defined_name, group_items
from optpy.dialect.text.vocabulary import CURRENT, LAST_TYPED, Vocabulary, stated_version
