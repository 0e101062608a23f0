"""Answer `-why-live` as `globaldce` would, without removing anything."""

from __future__ import annotations

from optpy.ir import Module
from optpy.passapi import Context, module_pass
from optpy.passapi.liveness import decide_liveness
from optpy.passapi.why_live import answer_why_live


@module_pass("print<why-live>", parameters=(), required=True)
def run(module: Module, context: Context) -> bool:
    answer_why_live(decide_liveness(module, context), context)
    return False
