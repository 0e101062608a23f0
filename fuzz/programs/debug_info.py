"""Debug info for a finished program: a location on each instruction, and a record of each value."""

from __future__ import annotations

import re
from itertools import count

# A program that has these lines gets the rest when it is rendered, so shrinking can take it all.
COMPILE_UNIT = """\
!llvm.dbg.cu = !{!9000}
!llvm.module.flags = !{!9002}
!9000 = distinct !DICompileUnit(language: DW_LANG_C99, file: !9001, emissionKind: FullDebug)
!9001 = !DIFile(filename: "program.c", directory: "/")
!9002 = !{i32 2, !"Debug Info Version", i32 3}
!9003 = !DISubroutineType(types: !{})
!9004 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)"""
_FIRST_NODE = 9005

_RESULT = re.compile(
    r"  (%[\w.]+) = (?:(?P<i1>icmp)|(?P<ptr>getelementptr)|(?P<slot>alloca)"
    r"|(?:zext|sext|trunc|ptrtoint|inttoptr) .* to (\w+)$"
    r"|(?:add|sub|mul|shl|lshr|and|or|xor|urem|load|call)(?: nuw| nsw| disjoint)* (i\d+|ptr)\b)"
)
_PARAMETER = re.compile(r"[(,] ?(i64|ptr) [^%,]*(%[\w.]+)")


def with_debug_info(text: str) -> str:
    lines: list[str] = []
    nodes: list[str] = []
    numbers = count(_FIRST_NODE)
    scope = location = variable = ""
    parameters: list[tuple[str, str]] = []

    def node(definition: str) -> str:
        name = f"!{next(numbers)}"
        nodes.append(f"{name} = {definition}")
        return name

    def new_variable() -> str:
        return node(f'!DILocalVariable(name: "v{len(nodes)}", scope: {scope}, type: !9004)')

    def record(kind: str, operand: str, described: str) -> None:
        lines.append(f"    #dbg_{kind}({operand}, {described}, !DIExpression(), {location})")

    for line in text.split("\n"):
        if line.startswith("define"):
            scope = node(
                'distinct !DISubprogram(name: "f", file: !9001, type: !9003, '
                "spFlags: DISPFlagDefinition, unit: !9000)"
            )
            location, variable = node(f"!DILocation(line: 1, scope: {scope})"), new_variable()
            parameters = _PARAMETER.findall(line.partition("@")[2])
            lines.append(f"{line.removesuffix('{')}!dbg {scope} {{")
        elif line.startswith("  "):
            while parameters:
                record("value", " ".join(parameters.pop()), variable)
            lines.append(f"{line.rstrip()}, !dbg {location}")
            if (result := _RESULT.match(line)) and result["slot"]:
                record("declare", f"ptr {result[1]}", new_variable())
            elif result:
                record(
                    "value", f"{result.lastgroup or result[5] or result[6]} {result[1]}", variable
                )
        else:
            lines.append(line)
    return "\n".join([*lines, *nodes])
