"""Modules that are little but globals, and the many ways in which one can hold another."""

from __future__ import annotations

import re
from random import Random

from fuzz.parts import Part

_DISCARDABLE = ("internal", "internal", "private", "linkonce_odr", "available_externally")
_LIST = re.compile(r"<<([^<]*?)>>")
_TYPES = ("A", "B")


def generate(seed: int) -> Part:
    return _Module(Random(seed)).tree()


def render(tree: Part) -> str:
    """Close up each `<<list>>`, which has an item on each line. `[#]` before it is its type."""
    text = _LIST.sub(lambda found: ", ".join(found[1].split("\n")[1:-1]), "\n".join(tree.lines()))
    typed = re.sub(r"\[#\] \[(.*?)\]", lambda m: f"[{_length(m[1])} x ptr] [{m[1]}]", text)
    return re.sub(r"@llvm\.\S+ = appending global \[0 .*\n", "", typed + "\n")


def _length(items: str) -> int:
    return len(re.findall(r"@|null", items))


def _listed(before: str, items: list[str], after: str) -> Part:
    return Part([f"{before}<<", *(Part([item]) for item in items), f">>{after}"])


class _Module:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.has_vtables = random.random() < 0.5
        kinds = "vvvvfffad" + "tt" * self.has_vtables
        count = random.randint(3, 16)
        self.names = ["@f", "@v"] + [f"@{random.choice(kinds)}{index}" for index in range(count)]
        self.functions = [name for name in self.names if name[1] == "f"]
        self.aliasable: list[str] = []
        self.comdats = random.choice((0, 1, 2))
        self.density = random.choice((0.5, 1.0, 1.5))

    def tree(self) -> Part:
        random = self.random
        parts = [Part([f"$c{index} = comdat any"]) for index in range(self.comdats)]
        makers = {"v": self._variable, "f": self._function, "t": self._vtable}
        parts += [makers[name[1]](name) for name in self.names if name[1] in makers]
        parts += [self._other(name) for name in self.names if name[1] not in makers]
        used = random.sample(self.names, random.randint(1, len(self.names) * 2 // 3))
        for name, members in (("used", used), ("compiler.used", self._some(0.3))):
            header = f"@llvm.{name} = appending global [#] ["
            parts.append(_listed(header, [f"ptr {each}" for each in members], "]"))
        entries = [self._entry(number, used) for number in range(len(used) + random.randint(0, 3))]
        parts += entries
        names = [f"!{number}" for number in range(len(entries))]
        parts.append(_listed("!llvm.used.conditional = !{", names, "}"))
        if self.has_vtables:
            flag = f'!99 = !{{i32 1, !"Virtual Function Elim", i32 {int(random.random() < 0.9)}}}'
            parts.append(Part(["!llvm.module.flags = !{!99}", flag]))
        return Part(parts)

    def _some(self, mean: float) -> list[str]:
        count = round(self.random.expovariate(1 / mean))
        return self.random.sample(self.names, min(count, len(self.names)))

    def _linkage(self, name: str) -> tuple[str, str]:
        """And the comdat."""
        random = self.random
        linkage = random.choice(("", "weak") if random.random() < 0.1 else _DISCARDABLE)
        if linkage == "available_externally":
            return linkage, ""
        if linkage != "weak":
            self.aliasable.append(name)
        is_member = self.comdats and random.random() < 0.3
        return linkage, f"comdat($c{random.randrange(self.comdats)})" if is_member else ""

    def _variable(self, name: str) -> Part:
        linkage, comdat = self._linkage(name)
        held = [
            f"ptr getelementptr (i8, ptr {each}, i64 1)"
            if self.random.random() < 0.2
            else f"ptr {each}"
            for each in self._some(self.density * 0.6)
        ]
        return _listed(f"{name} = {linkage} global [#] [", held, "]" + f", {comdat}" * bool(comdat))

    def _vtable(self, name: str) -> Part:
        random = self.random
        linkage, comdat = self._linkage(name)
        choices = [*self.functions * 6, "null", "@v"]
        slots = [f"ptr {random.choice(choices)}" for _ in range(random.randint(3, 5))]
        trailers = [comdat] if comdat else []
        for type in random.sample(_TYPES, random.randint(1, 2)):
            trailers.append(f'!type !{{i64 {random.choice((0, 8))}, !"{type}"}}')
        visibility = random.choice(("0", "1", "2", "2", "2", "2, i64 8, i64 24"))
        trailers.append(f"!vcall_visibility !{{i64 {visibility}}}")
        return _listed(f"{name} = {linkage} constant [#] [", slots, f"], {', '.join(trailers)}")

    def _function(self, name: str) -> Part:
        random = self.random
        linkage, comdat = self._linkage(name)
        lines = [f"  store ptr {each}, ptr %p" for each in self._some(self.density * 0.6)]
        while self.has_vtables and random.random() < 0.35:
            offset = "%i" if random.random() < 0.05 else random.choice((0, 8))
            operands = f'ptr %p, i32 {offset}, metadata !"{random.choice(_TYPES)}"'
            lines.append(f"  call {{ ptr, i1 }} @llvm.type.checked.load({operands})")
        header = f"define {linkage} void {name}(ptr %p, i32 %i) {comdat} {{"
        return Part([header, *(Part([line]) for line in lines), "  ret void", "}"])

    def _other(self, name: str) -> Part:
        random = self.random
        if name[1] == "a" and self.aliasable:
            linkage = random.choice(("internal", "internal", "linkonce_odr", ""))
            return Part([f"{name} = {linkage} alias i8, ptr {random.choice(self.aliasable)}"])
        declarations = (f"{name} = external global i8", f"{name} = extern_weak global i8")
        return Part([random.choice((*declarations, f"declare void {name}()"))])

    def _entry(self, number: int, used: list[str]) -> Part:
        random = self.random
        target = self._metadata_use(
            used[number] if number < len(used) - 1 else random.choice(self.names)
        )
        dependencies = [self._metadata_use(each) for each in self._some(1.0) + self._some(1.0)]
        return _listed(
            f"!{number} = !{{{target}, i32 {random.randint(0, 1)}, !{{", dependencies, "}}"
        )

    def _metadata_use(self, name: str) -> str:
        cast = f"ptr addrspace(1) addrspacecast (ptr {name} to ptr addrspace(1))"
        return self.random.choice(("null", cast, *[f"ptr {name}"] * 12))
