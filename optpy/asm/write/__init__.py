"""From IR to text: for files (`saving`, `writer`) and for people (`display`), through `print_*`."""

from optpy.asm.write.display import edited_metadata, listing
from optpy.asm.write.portable import PortableText
from optpy.asm.write.print_globals import GlobalPrinter
from optpy.asm.write.saving import (
    convert_unnumbered,
    unnumbered_bytes,
    verify_with_llvm,
    write_module,
)
from optpy.asm.write.writer import edit_state, is_as_read
