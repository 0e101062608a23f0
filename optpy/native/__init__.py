"""The only code that touches llvmlite: a stateless service, bytes in and bytes out.

LLVM aborts on some input and overflows its stack on other, so it runs in a process that may die.
"""

from optpy.native.failure import NativeError
from optpy.native.worker import Reply, Worker, shared_worker

__all__ = ["NativeError", "Reply", "Worker", "shared_worker"]
