"""The steps that prepare a user's bytes for LLVM. `optpy.dialect.loading` runs them."""

from optpy.asm.prepare.decoding import Input, decode_input, decode_members, decode_text
from optpy.asm.prepare.nesting import check_nesting
from optpy.asm.prepare.rewrites import (
    Rewrite,
    apply_rewrites,
    count_dropped_starts,
    original_offset,
    quote_live_on_call,
)
from optpy.asm.prepare.target import infer_data_layout, stated_target, target_rewrites
from optpy.asm.prepare.triples import names_architecture
