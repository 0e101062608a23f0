"""A function's control flow graph, its dominator trees, and which places reach which."""

from optpy.analysis.cfg.block_masks import BlockMasks, block_masks, reached_masks
from optpy.analysis.cfg.dominators import DominatorTree, PostDominatorTree, immediate_dominators
from optpy.analysis.cfg.graph import CFG, strong_components
from optpy.analysis.cfg.reachability import Reachability
