"""The casts and attachments of old lifetime markers, which LLVM's upgrade hides from the passes.

    %bytes = bitcast i32* %slot to i8*
    call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)

LLVM's upgrade makes the marker use `%slot`, so a pass finds `%bytes` unused and may erase it. The
user's marker still needs it. The cast has no effect, so we put it back while the module is being
written.

The upgrade also drops every attachment of a marker except `!dbg`. One that a pass adds is written
for the user's LLVM, but is lost when we read the text back, so the check must not expect it.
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
    for marker in body.markers:
        origin = body.marked_origin(marker) if marker in body.present else None
        if origin is not None and origin not in body.present:
            _restore(origin, body, source, undo)


def _restore(origin: int, body: Body, source: Source, undo: ExitStack) -> None:
    """Put back the chain of casts that ends at `origin`, if its base pointer still exists."""
    present, chain = body.present, []
    while origin not in present:
        line, _, attachments = body.lines[origin].partition(", !")
        parser = InstructionParser(source, line)
        parsed = parser.instruction()
        base = parsed.operands[0]
        if parsed.form.opcode == "alloca" or not isinstance(base, Hole):
            return
        chain.append((origin, parsed, attachments))
        origin = body.canonical_origins[parser.tokens[base.position]]
    for index, parsed, attachments in reversed(chain):
        cast = object.__new__(parsed.cls)
        operands = [present[origin], *parsed.operands[1:]]
        ir.Instruction.__init__(cast, parsed.type, parsed.form, operands)
        cast._spelling = body.canonical_name(index)
        _insert(cast, index, body)
        cast._origin, cast._attachments = index, f"!{attachments}" if attachments else None
        named = (present[origin], origin), (cast, index)
        if all(each._spelling == body.canonical_name(at) for each, at in named):
            cast._text = body.lines[index]
        present[index], origin = cast, index
        undo.callback(cast.erase)


def _insert(cast: ir.Instruction, origin: int, body: Body) -> None:
    """Insert the cast at its old position, so that numbered values stay in ascending order."""
    function, present = body.function, body.present
    needed_numbering = function._needs_numbering
    follower = next(present[o] for o in range(origin + 1, len(body.lines)) if o in present)
    while follower.previous is not None and follower.previous.origin is None:
        follower = follower.previous
    cast.insert_before(follower)
    function._needs_numbering = needed_numbering
