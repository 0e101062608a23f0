"""What LLVM's upgrade of old lifetime markers hides from us: their casts and their attachments.

    %bytes = bitcast i32* %slot to i8*
    call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)

LLVM's upgrade makes the marker name `%slot`, so a pass finds `%bytes` unused and may erase it.
The user's marker cannot do without it. The cast does nothing, so it is put back for as long as
the module is being written.

The upgrade also drops every attachment of a marker but `!dbg`. One that a pass attaches is in our
text, as the user's LLVM needs it to be, but the check cannot find it there and must not expect it.
"""

from __future__ import annotations

import re
from contextlib import ExitStack

from optpy import ir
from optpy.asm.read import Hole, InstructionParser, Source
from optpy.dialect.edit.bodies import Body

# The `llvm.mem*` that have an argument for their alignment are upgraded in the same way.
OLD_CALL = re.compile(
    r'llvm\.(?:lifetime\.[\w.]+"?\s*\(\s*i64 -?\d'
    r"|mem(?:set|cpy|move)\.p.*, i(?:32|64) [^,]+, i32 \d+, i1 )"
)


def hide_attachments(body: Body, undo: ExitStack) -> None:
    for origin, (_, text, *_) in body.instructions.items():
        call = body.present.get(origin) if OLD_CALL.search(text) else None
        if call is not None and call._text is None:
            undo.callback(setattr, call, "_attachments", call._attachments)
            call._attachments = {kind: n for kind, n in call.metadata.items() if kind == "dbg"}


def restore_casts(body: Body, source: Source, undo: ExitStack) -> None:
    if not body.markers:
        return
    present = body.present
    for marker in body.markers:
        origin = body.marked_origin(marker) if marker in present else None
        if origin is not None and origin not in present:
            _restore(origin, body, source, present, undo)


def _restore(
    origin: int,
    body: Body,
    source: Source,
    present: dict[int | None, ir.Instruction],
    undo: ExitStack,
) -> None:
    """Put back the chain of casts that ends at `origin`, if what it starts from is still there."""
    chain = []
    while origin not in present:
        line, _, attachments = body.lines[origin].partition(", !")
        parser = InstructionParser(source, line)
        parsed = parser.instruction()
        base = parsed.operands[0]
        if parsed.form.opcode == "alloca" or not isinstance(base, Hole):
            return
        chain.append((origin, parsed, attachments))
        origin = body.canonical_origins[parser.tokens[base.position]]
    for place, parsed, attachments in reversed(chain):
        cast = object.__new__(parsed.cls)
        operands = [present[origin], *parsed.operands[1:]]
        ir.Instruction.__init__(cast, parsed.type, parsed.form, operands)
        cast._spelling = body.canonical_name(place)
        _insert(cast, place, body, present)
        cast.origin, cast._attachments = place, f"!{attachments}" if attachments else None
        if present[origin]._spelling == body.canonical_name(origin) and (
            cast._spelling == body.canonical_name(place)
        ):
            cast._text = body.lines[place]
        present[place], origin = cast, place
        undo.callback(cast.erase)


def _insert(
    cast: ir.Instruction, origin: int, body: Body, present: dict[int | None, ir.Instruction]
) -> None:
    """In front of what followed it, where its number still ascends."""
    function = body.function
    needed_numbering = function._needs_numbering
    follower = next(present[o] for o in range(origin + 1, len(body.lines)) if o in present)
    while follower.previous is not None and follower.previous.origin is None:
        follower = follower.previous
    cast.insert_before(follower)
    function._needs_numbering = needed_numbering
