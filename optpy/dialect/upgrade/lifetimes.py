"""Old lifetime markers that are lost in LLVM's upgrade, and those that must go with them.

    call void @llvm.lifetime.end.p0i8(i64 4, i8* %a)
    %s = select i1 %c, i8* %a, i8* %b
    call void @llvm.lifetime.start.p0i8(i64 4, i8* %s)      ; %a may live again

LLVM's upgrade drops a marker whose pointer is not an `alloca`. Without this start, `%a` would stay
dead and could share its stack slot. We call the other markers of `%a` and `%b` *stranded*, and
remove them too, so that both live throughout the function.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from optpy.asm.prepare import Rewrite, count_dropped_starts
from optpy.dialect.text import Statement, UserText, blank_comments, normalize, statements

_MARKER = re.compile(r'[^@]*@"?llvm\.lifetime\.(start|end)')
_CASTS = ("bitcast", "addrspacecast", "getelementptr")
# Which operands of an instruction its result may be based on.
_BASES = dict.fromkeys([*_CASTS, "freeze"], slice(1)) | {"select": slice(1, 3), "phi": slice(None)}


def stranded_markers(data: bytes, canonical: bytes) -> list[Rewrite]:
    """Rewrites that remove the stranded markers. `canonical` is what LLVM printed for `data`."""
    user = UserText(blank_comments(data.decode("latin-1")), may_be_typed=True)
    definitions = iter(canonical.split(b"\ndefine ")[1:])
    rewrites, end = [], 0
    for _, text, body in user.entities:
        position, end = end + body, end + len(text)
        if body and count_dropped_starts(text.encode("latin-1"), next(definitions, b"")) > 0:
            found = statements(text[body + 1 : -1])
            markers = Markers(found, user)
            # LLVM may keep a marker that we expect it to drop, as through a `returned` argument.
            # Left alone, such a start would make its `alloca` dead until there.
            stranded = markers.stranded and markers.stranded | markers.dropped
            for index, (_, line, *_) in enumerate(found):
                position = user.text.index(line, position) + len(line)
                if index in stranded:
                    rewrites.append(Rewrite(position - len(line), position, b""))
    return rewrites


class Markers:
    """The indices in `body` of the markers that LLVM has `dropped`, and of the `stranded` ones."""

    def __init__(self, body: Sequence[Statement], user: UserText) -> None:
        self._user = user
        self._definitions = {normalize(each[3]): each for each in body if each[3]}
        self.dropped: set[int] = set()
        kept: dict[int, str] = {}
        restarted: set[str] = set()
        for index, (_, text, _, _, opcode) in enumerate(body):
            marker = _MARKER.match(text) if opcode == "call" else None
            arguments = user.instruction(text).arguments if marker else ()
            if marker is None or len(arguments) != 2:
                continue
            pointer = normalize(arguments[1].value)
            if alloca := self._stripped(pointer):
                kept[index] = alloca
                continue
            self.dropped.add(index)
            if marker[1] == "start":
                restarted.update(self._underlying_allocas(pointer))
        self.stranded = {index for index, alloca in kept.items() if alloca in restarted}

    def _stripped(self, pointer: str) -> str | None:
        """The `alloca` that `pointer` is a cast of."""
        for _ in self._definitions:  # Unreachable code may cast in a circle.
            opcode = self._opcode(pointer)
            if opcode not in _CASTS:
                return pointer if opcode == "alloca" else None
            pointer, *indices = self._operands(pointer)
            if any(index not in ("0", "zeroinitializer") for index in indices):
                break
        return None

    def _underlying_allocas(self, pointer: str) -> Iterator[str]:
        pending, seen = [pointer], set()
        while pending:
            name = pending.pop()
            opcode = "" if name in seen else self._opcode(name)
            seen.add(name)
            if opcode == "alloca":
                yield name
            elif opcode in _BASES:
                pending += self._operands(name)[_BASES[opcode]]
            elif opcode and not self._is_fresh(name):  # A loaded pointer may be any of them.
                yield from (each for each in self._definitions if self._opcode(each) == "alloca")
                return

    def _is_fresh(self, name: str) -> bool:
        leading = self._user.instruction(self._definitions[name][1]).leading
        return any(item.key == "noalias" for item in leading)

    def _opcode(self, name: str) -> str:
        """Empty for an argument or a constant."""
        return self._definitions[name][4] if name in self._definitions else ""

    def _operands(self, name: str) -> list[str]:
        fields = self._user.instruction(self._definitions[name][1]).fields
        return [normalize(field.value) for field in fields if field.value]
