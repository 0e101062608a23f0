"""Write any module as text that an older LLVM reads, by rewriting what LLVM 22 prints for it."""

from optpy.dialect import Unwritable


def downgrade(canonical: bytes, version: int) -> bytes:
    raise Unwritable(f"optpy cannot yet print a module for LLVM {version}")
