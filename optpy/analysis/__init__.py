"""Facts about the IR. No analysis edits it. What `__all__` lists is public."""

from optpy.support.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.analysis.calls import CallGraph, may_read_memory, may_write_memory
    from optpy.analysis.cfg import CFG, DominatorTree, PostDominatorTree, Reachability
    from optpy.analysis.loops import Loop, LoopInfo, is_parallel, loop_attributes
    from optpy.analysis.memory import MemoryQueries

__all__ = [
    "CFG",
    "CallGraph",
    "DominatorTree",
    "Loop",
    "LoopInfo",
    "MemoryQueries",
    "PostDominatorTree",
    "Reachability",
    "is_parallel",
    "loop_attributes",
    "may_read_memory",
    "may_write_memory",
]

export_lazily(
    __name__,
    {
        "cfg": "CFG DominatorTree PostDominatorTree Reachability",
        "loops": "Loop LoopInfo is_parallel loop_attributes",
        "calls": "CallGraph may_read_memory may_write_memory",
        "memory": "MemoryQueries",
    },
)
