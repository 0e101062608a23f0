"""Facts about the IR. No analysis edits it. What `__all__` lists is public."""

from optpy.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.analysis.cfg import CFG
    from optpy.analysis.dominators import DominatorTree, PostDominatorTree
    from optpy.analysis.loop_metadata import is_parallel, loop_attributes
    from optpy.analysis.loops import Loop, LoopInfo
    from optpy.analysis.memory_access import may_read_memory, may_write_memory
    from optpy.analysis.memory_queries import MemoryQueries
    from optpy.analysis.reachability import Reachability

__all__ = [
    "CFG",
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
        "cfg": "CFG",
        "dominators": "DominatorTree PostDominatorTree",
        "loop_metadata": "is_parallel loop_attributes",
        "loops": "Loop LoopInfo",
        "memory_access": "may_read_memory may_write_memory",
        "memory_queries": "MemoryQueries",
        "reachability": "Reachability",
    },
)
