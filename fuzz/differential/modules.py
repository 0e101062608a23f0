"""Modules for other targets. They need only verify, since nothing runs them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from fuzz.programs import generator as programs


class Target(NamedTuple):
    triple: str
    layout: str
    address_spaces: tuple[int, ...] = (0,)


TARGETS = (
    Target("powerpc64-unknown-linux-gnu", "E-m:e-i64:64-n32:64"),
    Target("mips-unknown-linux-gnu", "E-m:m-p:32:32-i64:64-n32-S64"),
    Target("aarch64-pc-windows-msvc", "e-m:w-p270:32:32-i64:64-i128:128-n32:64-S128", (0, 270)),
    Target("riscv64-unknown-linux-gnu", "e-m:e-p:64:64:64:32-i64:64-n32:64-S128"),
    Target("msp430-unknown-elf", "e-m:e-p:16:16-i32:16-i64:16-a:8-n8:16-S16"),
    Target("nvptx64-nvidia-cuda", "e-p3:32:32-p7:64:64:64:16-i64:64-n16:32:64", (0, 1, 3, 7)),
)

_SCALARS = ("i8", "i16", "i32", "i32", "i64", "i24", "i1", "<4 x i8>", "<8 x i1>", "{ i8, i32 }")
_SCALABLE = ("<vscale x 1 x i32>", "<vscale x 4 x i8>", "<vscale x 2 x i32>", "<vscale x 8 x i1>")
_DECLARATIONS = """\
declare void @may_throw() memory(inaccessiblemem: readwrite)
declare void @anything()
declare void @reads() nounwind memory(read)
declare i32 @__CxxFrameHandler3(...)"""


class _Function:
    """Few objects and small offsets, so that accesses meet."""

    def __init__(self, random: Random, target: Target) -> None:
        self._random = random
        self._spaces = target.address_spaces
        self._types = _SCALARS + _SCALABLE * random.choice((0, 0, 1, 5))
        self._has_funclets = "windows" in target.triple
        self._pointers = [("ptr", "%slot"), ("ptr", "%only")]
        self._pointers += [(f"ptr addrspace({space})", f"%p{space}") for space in self._spaces]
        self._indices = ["%i"]
        self._lines: list[str] = []
        self._block = "entry"
        self._pad = ""
        self._count = 0

    def text(self) -> str:
        parameters = "".join(f"{type} {name}, " for type, name in self._pointers[2:])
        self._statements(self._random.randint(8, 24), depth=2)
        personality = " personality ptr @__CxxFrameHandler3" * self._has_funclets
        return "\n".join(
            [
                f"define void @f({parameters}ptr noalias %only, i16 %i, i1 %c, <4 x i1> %mask,"
                f" <vscale x 4 x i1> %lanes){personality} {{",
                "entry:",
                "  %slot = alloca [256 x i8], align 16",
                *self._lines,
                "  ret void",
                "}",
            ]
        )

    def _statements(self, count: int, depth: int) -> None:
        weights: dict[Callable[[], object], float] = {
            self._store: 10,
            self._load: 2,
            self._fill: 2,
            self._masked_store: 1,
            self._offset: 4,
            self._cast: 2 * (len(self._spaces) > 1),
            self._select: 0.5,
            self._call: 0.7,
            lambda: self._branch(depth - 1): 0.6 * depth,
            lambda: self._loop(depth - 1): 0.4 * depth,
            lambda: self._invoke(depth - 1): depth * self._has_funclets,
        }
        for statement in self._random.choices(list(weights), list(weights.values()), k=count):
            statement()

    def _nested(self, depth: int) -> None:
        pointers, indices = list(self._pointers), list(self._indices)
        self._statements(self._random.randint(1, 4), depth)
        self._pointers, self._indices = pointers, indices

    def _name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def _emit(self, line: str) -> None:
        self._lines.append(f"  {line}")

    def _define(self, text: str) -> str:
        name = f"%{self._name()}"
        self._emit(f"{name} = {text}")
        return name

    def _start(self, block: str) -> None:
        self._lines.append(f"{block}:")
        self._block = block

    def _pointer(self) -> tuple[str, str]:
        return self._random.choice(self._pointers[-self._random.choice((2, 4, 99)) :])

    def _address(self) -> str:
        return " ".join(self._pointer())

    def _like(self, type: str) -> str:
        return self._random.choice([name for each, name in self._pointers if each == type])

    def _bundle(self) -> str:
        return f' [ "funclet"(token {self._pad}) ]' if self._pad else ""

    def _store(self) -> None:
        type = self._random.choice(self._types)
        is_wide_integer = type[0] == "i" and type != "i1"
        value = self._random.choice((0, 1, 77, -2)) if is_wide_integer else "zeroinitializer"
        self._emit(f"store {type} {value}, {self._address()}, align 1")

    def _load(self) -> None:
        type, address = self._random.choice(self._types), self._address()
        value = self._define(f"load {type}, {address}, align 1")
        if self._random.random() < 0.4:
            self._statements(self._random.randint(0, 1), depth=0)
            self._emit(f"store {type} {value}, {address}, align 1")

    def _fill(self) -> None:
        type, name = self._pointer()
        length = self._random.choice((2, 4, 8, 16, 24, "%i"))
        kind, source = self._random.choice([("memset", "i8 0"), ("memcpy", self._address())])
        destination = f"{type} align {self._random.choice((1, 2, 4))} {name}"
        self._emit(f"call void @llvm.{kind}({destination}, {source}, i16 {length}, i1 false)")

    def _masked_store(self) -> None:
        count, mask = self._random.choice([("4", "%mask"), ("vscale x 4", "%lanes")])
        value = f"<{count} x {self._random.choice(('i8', 'i16'))}> zeroinitializer"
        self._emit(
            f"call void @llvm.masked.store({value}, {self._address()}, <{count} x i1> {mask})"
        )

    def _offset(self) -> None:
        random, (type, name) = self._random, self._pointer()
        flags = random.choice(("", "inbounds", "inbounds nuw"))
        index = f"i16 {random.choice((1, 1, 2, 4, *self._indices))}"
        if not flags and random.random() < 0.3:
            # This is a small offset if the index type is narrow enough to wrap.
            index = f"i64 {random.choice((2**16, 2**32)) + random.randint(0, 2)}"
        element = random.choice(("i8", "i8", "i32", random.choice(self._types)))
        moved = self._define(f"getelementptr {flags} {element}, {type} {name}, {index}")
        self._pointers.append((type, moved))

    def _cast(self) -> None:
        type, name = self._pointer()
        old = int(re.sub(r"\D", "", type) or 0)
        new = f"ptr addrspace({self._random.choice([s for s in self._spaces if s != old])})"
        self._pointers.append((new, self._define(f"addrspacecast {type} {name} to {new}")))

    def _select(self) -> None:
        type, name = self._pointer()
        chosen = self._define(f"select i1 %c, {type} {name}, {type} {self._like(type)}")
        self._pointers.append((type, chosen))

    def _call(self) -> None:
        callee = self._random.choice(("may_throw", "anything", "reads"))
        self._emit(f"call void @{callee}(){self._bundle()}")

    def _branch(self, depth: int) -> None:
        join, sides, ends = self._name(), (self._name(), self._name()), []
        self._emit(f"br i1 %c, label %{sides[0]}, label %{sides[1]}")
        for side in sides:
            self._start(side)
            self._nested(depth)
            self._emit(f"br label %{join}")
            ends.append(self._block)
        self._start(join)
        type, name = self._pointer()
        incoming = f"[ {name}, %{ends[0]} ], [ {self._like(type)}, %{ends[1]} ]"
        self._pointers.append((type, self._define(f"phi {type} {incoming}")))

    def _loop(self, depth: int) -> None:
        before, head, latch, after, step = self._block, *(self._name() for _ in range(4))
        self._emit(f"br label %{head}")
        self._start(head)
        counter = self._define(f"phi i16 [ 0, %{before} ], [ %{step}, %{latch} ]")
        self._indices.append(counter)
        self._statements(self._random.randint(2, 6), depth)
        self._emit(f"br label %{latch}")
        self._start(latch)
        self._emit(f"%{step} = add nsw i16 {counter}, 1")
        more = self._define(f"icmp slt i16 %{step}, %i")
        self._emit(f"br i1 {more}, label %{head}, label %{after}")
        self._start(after)

    def _invoke(self, depth: int) -> None:
        outer, after, unwind, handler = self._pad, self._name(), self._name(), self._name()
        edges = f"to label %{after} unwind label %{unwind}"
        self._emit(f"invoke void @may_throw(){self._bundle()} {edges}")
        self._start(unwind)
        if self._random.random() < 0.5:
            self._pad = self._define(f"cleanuppad within {outer or 'none'} []")
            leave = f"cleanupret from {self._pad} unwind to caller"
        else:
            within = f"within {outer or 'none'} [label %{handler}] unwind to caller"
            switch = self._define(f"catchswitch {within}")
            self._start(handler)
            caught = self._random.choice(("null", "%slot"))
            self._pad = self._define(f"catchpad within {switch} [ptr null, i32 0, ptr {caught}]")
            leave = f"catchret from {self._pad} to label %{after}"
        self._nested(depth)
        self._emit(leave)
        self._pad = outer
        self._start(after)


def generate(seed: int) -> str:
    """A function made for the target, a program of the fuzzer's, or a mutated lit test."""
    random = Random(seed)
    target = random.choice(TARGETS)
    header = f'target datalayout = "{target.layout}"\ntarget triple = "{target.triple}"\n'
    match seed % 4:
        case 0:
            return programs.render(programs.generate(seed, (target.triple, target.layout)))
        case 1:
            return header + _mutated(random.choice(_tests()), random)
    return f"{header}{_DECLARATIONS}\n{_Function(random, target).text()}\n"


@cache
def _tests() -> list[str]:
    paths = sorted((Path(__file__).parents[2] / "tests/lit/dse").glob("*.ll"))
    return [re.sub(r"(?m)^(\s*;|target ).*\n", "", path.read_text("utf-8")) for path in paths]


def _mutated(text: str, random: Random) -> str:
    """Repeat, drop or exchange writes, and change their widths and the offsets of addresses."""
    lines = text.split("\n")
    pattern = re.compile(r"  (store |call void |.* = getelementptr )")
    places = [number for number, line in enumerate(lines) if pattern.match(line)]
    for number in random.sample(places, len(places) // 4):
        line = lines[number]
        if " = " in line:
            lines[number] = re.sub(r"\d+$", str(random.choice((0, 1, 2, 4))), line)
        elif (kind := random.randrange(4)) == 0 and "atomic" not in line:
            width = random.choice((8, 16, 32, 64))
            lines[number] = re.sub(r"store i\d+ -?\d+", f"store i{width} 5", line)
        elif kind == 1 and number + 1 in places and " = " not in lines[number + 1]:
            lines[number : number + 2] = lines[number + 1], line
        else:
            lines[number] = random.choice(("", f"{line}\n{line}"))
    return "\n".join(lines)
