"""Write any module as text that an older LLVM reads, by rewriting what LLVM 22 prints for it.

steps                           the entry point, and the refusal of what has no older form
module_text                     the text that the steps rewrite
facts, constants, debug_info    what is dropped or spelled the old way
intrinsics, calls, expansions   intrinsics that are declared the old way, or replaced by code
layout                          the older data layout, and the types that it would change
"""

from optpy.dialect.downgrade.steps import downgrade
