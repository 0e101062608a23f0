"""Small call graphs, spelled so as to mislead a scan of the text. They are not meant to be run."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

_PAIR, _NESTED = "{ i32, ptr }", "{ i32, { i32, ptr } }"
_FIELDS = {
    _PAIR: ["i32", "ptr"],
    _NESTED: ["i32", _PAIR],
    "%a": ["i32", "i32"],
    "[2 x i32]": ["i32", "i32"],
}
_CONSTANTS = {
    "i32": ["1", "ptrtoint (ptr getelementptr (i8, ptr @g, i64 4) to i32)"],
    "ptr": ["null", '@"g, (%b"', "getelementptr ([2 x i8], ptr @g, i64 1, i64 1)"],
    "<2 x i32>": ["<i32 1, i32 2>", "splat (i32 3)"],
    "[3 x i8]": ['c",(>"', 'c"%b)"'],
    _PAIR: ["{ i32 1, ptr @g }"],
    _NESTED: ["{ i32 1, { i32, ptr } { i32 2, ptr null } }"],
    "%a": ["{ i32 1, i32 2 }"],
    "[2 x i32]": ["[i32 1, i32 2]"],
}
_TYPES = ["i32"] * 7 + ["ptr"] * 2 + [_PAIR] * 2 + [*_CONSTANTS]
_ATTRIBUTES = {
    "i32": ["noundef", "range(i32 0, 9)", '"k,"="), (%b"'],
    "ptr": ["captures(address, read_provenance)", "initializes((0, 4), (8, 9))", "byval(%a)"],
}
_NAMES = ["%a", "%b", "%b.1", "%bb", '%"b, c"', '%"(%b"', '%"@f0("', "%metadata", "%ret"]
_PRELUDE = """
%a = type { i32, i32 }
@g = global i32 0
@"g, (%b" = global i32 0
declare void @sink(...)
declare i32 @personality(...)
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.va_start.p0(ptr)
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
"""


class _Signature(NamedTuple):
    name: str
    result: str
    parameters: list[str]
    is_variadic: bool


def generate(seed: int) -> str:
    random = Random(seed)
    signatures = [
        _Signature(
            random.choice([f"@f{index}", f'@"f{index}, @f0("']),
            random.choice(["void", "i32", "i32", _PAIR, *_FIELDS]),
            random.choices(_TYPES, k=random.randrange(5)),
            random.random() < 0.15,
        )
        for index in range(random.randint(2, 6))
    ]
    bodies = [_Body(random, signatures, index).text() for index in range(len(signatures))]
    return "\n".join([_PRELUDE, *bodies])


class _Body:
    def __init__(self, random: Random, signatures: list[_Signature], index: int) -> None:
        self._random, self._signatures, self._own = random, signatures, signatures[index]
        self._is_local = index > 0 and random.random() < 0.85
        self._scope = 10 * (index + 1)
        self._location = f", !dbg !{self._scope + 1}"
        self._unused_names = random.sample(_NAMES, random.choice([0, len(_NAMES)]))
        self._numbers = iter(range(1000))
        self._values: list[tuple[str, str]] = []
        self._lines: list[str] = []

    def text(self) -> str:
        random, own, scope = self._random, self._own, self._scope
        parameters = [f"{type} {self._new_value(type)}" for type in own.parameters]
        for _ in range(random.randrange(10)):
            random.choice([self._call, self._call, self._aggregate, self._other])()
        if random.random() < 0.05 and not own.is_variadic:
            arguments = ", ".join(map(self._operand, own.parameters))
            result = self._add(own.result, f"musttail call {own.result} {own.name}({arguments})")
            self._add("void", f"ret {own.result} {result}")
        else:
            self._add(
                "void", f"ret {'void' if own.result == 'void' else self._operand(own.result)}"
            )
        linkage = "internal" if self._is_local else ""
        purity = "memory(none) nounwind willreturn" if random.random() < 0.2 else ""
        listed = ", ".join(parameters + ["..."] * own.is_variadic)
        return "\n".join(
            [
                f"define {linkage} {own.result} {own.name}({listed}) {purity}",
                f"personality ptr @personality !dbg !{scope} {{\nentry:",
                *self._lines,
                "pad:\n%caught = landingpad i8 cleanup\nunreachable\n}",
                f"!{scope} = distinct !DISubprogram(unit: !1, spFlags: DISPFlagDefinition)",
                f"!{scope + 1} = !DILocation(line: 1, scope: !{scope})",
                f'!{scope + 2} = !DILocalVariable(name: "v", scope: !{scope})',
            ]
        )

    def _new_value(self, type: str) -> str:
        name = self._unused_names.pop() if self._unused_names else f"%{next(self._numbers)}"
        self._values.append((type, name))
        return name

    def _add(self, type: str, instruction: str) -> str:
        name = "" if type == "void" else self._new_value(type)
        self._lines.append(f"{name and name + ' = '}{instruction}{self._location}")
        return name

    def _value(self, type: str) -> str:
        names = [name for each, name in self._values if each == type]
        is_local = names and self._random.random() < 0.75
        return self._random.choice(names if is_local else _CONSTANTS[type])

    def _operand(self, type: str) -> str:
        return f"{type} {self._value(type)}"

    def _any_operand(self) -> str:
        return " ".join(self._random.choice(self._values or [("i32", "0")]))

    def _call(self) -> None:
        random = self._random
        name, result, parameters, is_variadic = random.choice(self._signatures[1:])
        if random.random() < 0.03:
            result, parameters = random.choice([result, _PAIR]), parameters[::-1]
        if random.random() < 0.04:
            name = random.choice([self._value("ptr"), f"no_cfi {name}"])
        arguments = [
            f"{each} {random.choice(['', random.choice(_ATTRIBUTES.get(each, ['']))])} "
            + self._value(each)
            for each in parameters
        ]
        arguments += [self._any_operand()] * is_variadic
        type = f"{result} ({', '.join(parameters + ['...'] * is_variadic)})"
        bundle = f'[ "b, ("({self._any_operand()}) ]' if random.random() < 0.07 else ""
        call = f"{type} {name}({', '.join(arguments)}) {bundle}"
        if random.random() < 0.15:
            label = f"next{len(self._lines)}"
            self._add(result, f"invoke {call} to label %{label} unwind label %pad")
            self._lines.append(f"{label}:")
        else:
            self._add(result, f"{random.choice(['', 'tail '])}call {call}")

    def _aggregate(self) -> None:
        random = self._random
        type = random.choice([each for each, _ in self._values if each in _FIELDS] or [_PAIR])
        for index in random.sample([0, 1], random.randint(1, 2)):
            field = _FIELDS[type][index]
            if random.random() < 0.3:
                self._add(
                    type, f"insertvalue {self._operand(type)}, {self._operand(field)}, {index}"
                )
            elif field == _PAIR and random.random() < 0.5:
                self._add("i32", f"extractvalue {self._operand(type)}, 1, 0")
            else:
                self._add(field, f"extractvalue {self._operand(type)}, {index}")

    def _other(self) -> None:
        operand, pointer = self._any_operand(), self._operand("ptr")
        choice = self._random.randrange(10)
        if choice < 2:
            self._add("void", f"store {operand}, ptr @g")
        elif choice < 4:
            self._add("i32", f"add {self._operand('i32')}, {self._value('i32')}")
        elif choice < 6:
            place = f"!{self._scope + 2}, !DIExpression(), !{self._scope + 1}"
            self._lines.append(f"#dbg_value({operand}, {place})")
        elif choice == 6:
            self._add("void", f"call void (...) @sink({operand})")
        elif choice == 7:
            self._add("i1", f"call i1 @llvm.type.test(ptr null, metadata {operand})")
            self._values.pop()
        elif choice == 8:
            label = f"next{len(self._lines)}"
            assembly = f'asm "@f1(%b, %0", "r"({self._operand("i32")})'
            self._add("void", f"callbr void {assembly} to label %{label} []")
            self._lines.append(f"{label}:")
        elif self._own.is_variadic:
            self._add("void", f"call void @llvm.va_start.p0({pointer})")
