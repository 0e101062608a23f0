"""`OPTPY_TRACE`: saying which shortcuts a run took, since none of them shows in its result."""

from __future__ import annotations

import os
import sys


def trace(event: str) -> None:
    if os.environ.get("OPTPY_TRACE"):
        print(f"optpy: trace: {event}", file=sys.stderr, flush=True)
