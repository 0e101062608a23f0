"""Edits that take several steps, for any pass to use. What `__all__` lists is public."""

from optpy.support.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.transforms.loop_attributes import LoopEditor
    from optpy.transforms.signature import NewArgument, change_signature

__all__ = ["LoopEditor", "NewArgument", "change_signature"]

export_lazily(
    __name__, {"loop_attributes": "LoopEditor", "signature": "NewArgument change_signature"}
)
