"""Attributes in LLVM 14's order, and the numbers of their groups."""

from __future__ import annotations

from collections.abc import Iterable

from optpy.dialect import Unwritable
from optpy.dialect.llvm14.operands import Operands, string, tokens_of
from optpy.dialect.text import Item, UserText

_PLAIN = (
    "alwaysinline argmemonly builtin cold convergent disable_sanitizer_instrumentation hot immarg "
    "inreg inaccessiblememonly inaccessiblemem_or_argmemonly inlinehint jumptable minsize "
    "mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check noduplicate nofree "
    "noimplicitfloat noinline nomerge noprofile norecurse noredzone noreturn nosanitize_coverage "
    "nosync noundef nounwind nonlazybind nonnull null_pointer_is_valid optforfuzzing optsize "
    "optnone readnone readonly returned returns_twice signext safestack sanitize_address "
    "sanitize_hwaddress sanitize_memtag sanitize_memory sanitize_thread shadowcallstack "
    "speculatable speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync swifterror "
    "swiftself uwtable willreturn writeonly zeroext"
).split()
_WITH_TYPE = "byref byval elementtype inalloca preallocated sret".split()
_WITH_INTEGER = "align allocsize dereferenceable dereferenceable_or_null alignstack vscale_range"
_RANKS = {key: rank for rank, key in enumerate(_PLAIN + _WITH_TYPE + _WITH_INTEGER.split())}


def is_attribute(item: Item) -> bool:
    return item.key in _RANKS or item.key[0] in '"#'


class Attributes:
    def __init__(self, user: UserText, operands: Operands) -> None:
        self._user, self._operands = user, operands
        self._groups: dict[str, str] = {}
        self._expanded: dict[tuple[Item, ...], list[str]] = {}

    def listed(self, items: Iterable[Item]) -> list[str]:
        """The attributes, with each group replaced by its contents."""
        items = tuple(items)
        if items not in self._expanded:
            unique = {
                each.key: each
                for item in items
                for each in (self._user.group(item.text) if item.key == "#" else [item])
            }
            keys = sorted(unique, key=lambda key: (_RANKS.get(key, len(_RANKS)), key[:-1]))
            self._expanded[items] = [self._spelled(unique[key]) for key in keys]
        return self._expanded[items]

    def _spelled(self, item: Item) -> str:
        key, *rest = tokens_of(item.text)
        if key[0] == '"':
            return f"{key}={string(rest[1])}" if rest[1:] not in ([], ['""']) else key
        if key not in _RANKS or (key in _PLAIN and rest) or (key in _WITH_TYPE and not rest):
            raise Unwritable(f"LLVM 14 does not read the attribute `{item.text}`")
        if key in _WITH_TYPE:
            type = self._user.scan(item.text.partition("(")[2]).type()
            return f"{key}({self._operands.type(type)})"
        numbers = [token for token in rest if token.isdigit()]
        if key == "align":
            return f"align {numbers[0]}"
        if key == "vscale_range":
            numbers = [numbers[0], numbers[-1]]
        return f"{key}({','.join(numbers)})" if numbers else key

    def group(self, attributes: list[str]) -> list[str]:
        """The reference to a group, if any. Groups are numbered in the order of these calls."""
        text = " ".join(
            f"alignstack={each[11:-1]}" if each.startswith("alignstack") else each
            for each in attributes
        )
        return [self._groups.setdefault(text, f"#{len(self._groups)}")] if text else []

    def definitions(self) -> list[str]:
        return [f"attributes {name} = {{ {text} }}" for text, name in self._groups.items()]
