"""From canonical text to IR. A part stays text until something looks inside.

reader, source, node_table      the module, and the text behind it
cursor, parse_*                 opening a part
bodies, templates, line_breaks  opening a function's body
partial_bodies                  opening single instructions
references, scanning            which globals a part names, found without that
use_scan, summaries             what else a search of the text can tell
"""

from optpy.asm.read.cursor import Cursor
from optpy.asm.read.line_breaks import one_line_each, restore_line_breaks
from optpy.asm.read.parse_constants import PREFIX_OPCODES
from optpy.asm.read.parse_metadata import MetadataString, parse_type
from optpy.asm.read.reader import outline, read_canonical, source_of, text_has_string_attribute
from optpy.asm.read.source import Source
from optpy.asm.read.summaries import has_thin_lto_summary
from optpy.support.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.asm.read.parse_instructions import Hole, InstructionParser

__all__ = [
    "PREFIX_OPCODES",
    "Cursor",
    "Hole",
    "InstructionParser",
    "MetadataString",
    "Source",
    "has_thin_lto_summary",
    "one_line_each",
    "outline",
    "parse_type",
    "read_canonical",
    "restore_line_breaks",
    "source_of",
    "text_has_string_attribute",
]

export_lazily(__name__, {"parse_instructions": "Hole InstructionParser"})
