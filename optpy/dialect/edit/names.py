"""The name of each value in the user's text, and its name in the output."""

from __future__ import annotations

import re
from collections.abc import Iterable

from optpy import ir
from optpy.asm.lexer import NAME, STRING
from optpy.asm.read import Source
from optpy.asm.write import GlobalPrinter
from optpy.dialect.edit.bodies import Body
from optpy.dialect.text import UserText, defined_name, normalize, splice
from optpy.dialect.upgrade import TRANSFER_TARGET

_LOCAL = rf"%{NAME}|{STRING}"
# The block in a `blockaddress` may be another function's.
_BLOCK_ADDRESS = rf"blockaddress\s*\(\s*@{NAME}\s*,\s*%{NAME}"
_SAME_KIND = {"declare": "define", "constant": "global"}
_INTRINSIC = ("@llvm.", '@"llvm.')


class PlainPrinter(GlobalPrinter):
    """Prints the edited module with the names from before the passes, so the two compare equal."""

    def name(self, value: ir.Local | ir.GlobalValue) -> str:
        if isinstance(value, ir.Local):
            return value._spelling or "%new"
        return value.origin or '@""'


class Names:
    """`keys` maps each global that the user wrote, even an erased one, to its entity's key."""

    def __init__(self, user: UserText, source: Source) -> None:
        self._user = user
        self.keys = {
            value: spelling
            for spelling, value in source.globals.items()
            if spelling in user.indices and not spelling[1].isdigit()
        }
        self._match_unnamed(source)
        # The user's declarations that LLVM's upgrade replaced, and their replacements if known.
        self.old_intrinsics: dict[str, ir.GlobalValue | None] = {}
        self._match_intrinsics(source)
        self.final: dict[ir.Value, str] = {}
        # From the user's spelling to ours, where they differ.
        self.renamed_globals: dict[str, str] = {}
        self.renamed_locals: dict[ir.Function, dict[str, str]] = {}
        self.renamed_blocks: dict[tuple[str, str], str] = {}

    def _match_unnamed(self, source: Source) -> None:
        """LLVM numbers unnamed globals kind by kind, but the user numbers them in textual order."""
        waiting: dict[str, list[ir.GlobalValue]] = {}
        for spelling, value in reversed(source.globals.items()):
            if spelling[1].isdigit():
                waiting.setdefault(kind_of(value), []).append(value)
        for key in self._user.indices if waiting else ():
            if key[0] == "@" and key[1].isdigit():
                kind = self._user.header(key).kind
                self.keys[waiting[_SAME_KIND.get(kind, kind)].pop()] = key

    def _match_intrinsics(self, source: Source) -> None:
        user = self._user
        new = [s for s in source.globals if s.startswith(_INTRINSIC) and s not in user.indices]
        patterns = {spelling: re.sub(r"(p\d+)", r"\1.*", re.escape(spelling)) for spelling in new}
        for key in user.indices:
            if not key.startswith(_INTRINSIC):
                continue
            if key == "@llvm.coro.resume" and TRANSFER_TARGET in source.globals:
                self.old_intrinsics[key] = None  # The text has calls that the module does not.
            elif isinstance(same := source.globals.get(key), ir.Function):
                if len(same.arguments) != len(user.header(key).parameters):
                    self.old_intrinsics[key] = same
            elif same is None:
                matches = [s for s in new if s.startswith(f"{key}.") or re.match(patterns[s], key)]
                # The upgrade can leave a stray `llvm.lifetime.start.i64` beside the real `.p0`.
                best = max(matches, key=lambda s: (".p" in s, len(s)), default="")
                upgraded = self.old_intrinsics[key] = source.globals.get(best)
                if upgraded is not None:
                    self.keys.setdefault(upgraded, key)

    def number_globals(self, values: Iterable[ir.GlobalValue]) -> None:
        """`values` are in the order in which they will be written."""
        count = 0
        for value in values:
            key, spelling = self.keys.get(value), self._spelling(value)
            if not spelling or spelling[1].isdigit():
                spelling, count = f"@{count}", count + 1
            elif key is not None and spelling == value.origin:
                continue
            self.final[value] = spelling
            if key is not None and key != spelling:
                self.renamed_globals[key] = spelling

    def of(self, value: ir.Value) -> str:
        if value not in self.final and isinstance(value, ir.GlobalValue):
            entity = self._user.get(self.keys.get(value, ""))
            self.final[value] = self._spelling(value) if entity is None else defined_name(entity)
        return self.final[value]

    def _spelling(self, value: ir.GlobalValue) -> str:
        """A typed intrinsic's name includes its pointee types. Those that we add use `i8`."""
        spelling = value._spelling
        if self._user.is_typed and spelling.startswith(_INTRINSIC) and value not in self.keys:
            return re.sub(r"(?<=[.\d])(p\d+)\b", r"\1i8", spelling)
        return spelling

    def number_locals(
        self, function: ir.Function, body: Body | None, unwritten: set[ir.Instruction]
    ) -> None:
        arguments = dict[int | None, str](enumerate(body.argument_names if body else ()))
        blocks = dict[int | None, str](enumerate(body.block_names if body else ()))
        results = body.result_names if body else {}
        listed: list[tuple[ir.Local, str | None]] = []
        listed += [(each, arguments.get(each.origin)) for each in function.arguments]
        for block in function.blocks:
            listed.append((block, blocks.get(block.origin)))
            listed += [
                (each, results.get(each.origin))  # type: ignore[arg-type]
                for each in block.instructions()
                if each.type is not ir.VOID and each not in unwritten
            ]
        renamed, final, count = dict[str, str](), self.final, 0
        for value, written in listed:
            spelling = value._spelling
            if not spelling or spelling[1].isdigit():
                spelling, count = f"%{count}", count + 1
            elif written and (written == spelling or normalize(written) == spelling):
                spelling = written
            final[value] = spelling
            if written and written != spelling:
                renamed[written] = spelling
                if not written[1].isdigit():
                    renamed[normalize(written)] = renamed[f'%"{written[1:]}"'] = spelling
                if isinstance(value, ir.Block) and (value._metadata_users or _is_addressed(value)):
                    self.renamed_blocks[self.keys[function], normalize(written)] = spelling
        self.renamed_locals[function] = renamed

    def rename_locals(self, function: ir.Function, texts: list[str]) -> list[str]:
        """The user's statements under the new names."""
        renamed = self.renamed_locals[function]
        if not renamed or not texts:
            return texts
        types = renamed.keys() & self._user.indices.keys()
        whole = "\0".join(texts)
        pattern = f"({_BLOCK_ADDRESS}|{_LOCAL})" if "blockaddress" in whole else f"({_LOCAL})"
        parts = re.split(pattern, whole, flags=re.ASCII)
        parts[1::2] = map(renamed.get, parts[1::2], parts[1::2])
        done = "".join(parts).split("\0")
        for index, text in enumerate(texts if types else ()):
            if not types.isdisjoint(re.findall(_LOCAL, text, re.ASCII)):
                done[index] = self._rename_values_only(text, renamed)
        return done

    def _rename_values_only(self, text: str, renamed: dict[str, str]) -> str:
        """Rename in a statement where `%0` may be both a value and a type."""
        edits = []
        if text[0] == "#":
            fields = self._user.scan(text).fields_within()
        else:
            fields = self._user.instruction(text).fields
            if head := re.match(rf"%{NAME}", text, re.ASCII):
                edits.append((0, head.end(), renamed.get(head[0], head[0])))
        for field in fields:
            inner, offset = [field], 0
            if field.type == "metadata":
                inner, offset = self._user.scan(field.value).fields_within(), field.value_start
            edits += [
                (offset + each.value_start, offset + each.end, renamed[each.value])
                for each in inner
                if each.value in renamed
            ]
        return splice(text, edits)


def _is_addressed(block: ir.Block) -> bool:
    return any(isinstance(user, ir.BlockAddress) for user in block._users or ())


def kind_of(value: ir.GlobalValue) -> str:
    if isinstance(value, ir.Function):
        return "define"
    if isinstance(value, ir.GlobalVariable):
        return "global"
    return "alias" if isinstance(value, ir.GlobalAlias) else "ifunc"
