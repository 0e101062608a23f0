"""Reading the user's text in any dialect, and telling which LLVM it is for."""

from optpy.dialect import CURRENT, LAST_TYPED
from optpy.dialect.text.entities import (
    Edit,
    Statement,
    blank_comments,
    in_code,
    leading_space,
    normalize,
    splice,
    statements,
    without_comments,
)
from optpy.dialect.text.layouts import older_layouts
from optpy.dialect.text.scanner import OPERAND_ROLES, Field, Item, Scanner, opens_node
from optpy.dialect.text.statement_fields import (
    CALLS,
    HeaderFields,
    InstructionFields,
    NodeFields,
    constant_fields,
    node_fields,
)
from optpy.dialect.text.type_variables import (
    TypeExpr,
    TypeVariable,
    resolved,
    result_of,
    show,
    structure,
    unify,
)
from optpy.dialect.text.user_text import UserText, defined_name, group_items
from optpy.dialect.text.versions import SINCE, added_after, intrinsic_since
from optpy.dialect.text.vocabulary import Vocabulary, stated_version
