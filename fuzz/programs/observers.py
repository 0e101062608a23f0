"""Make visible what a plain run on one thread would not show.

Each observer is a call that is written into the text just before it runs, after the passes:

- A runtime inspects each `liveoncall` argument, and each input of an operand bundle.
- Another definition of a `weak` function reads its integer arguments.
- A device sees each volatile access.
- Another thread reads and writes shared memory each time it is handed `@baton`.
- A runtime searches the records in `llvm.used`.

This reads the text that LLVM prints, and uses nothing of optpy.
"""

from __future__ import annotations

import re

_MARK = '"liveoncall"'
_HEADER = re.compile(r"^(?:define|declare) (weak )?.*?(@[\w.]+)\((.*)", re.M)
_CALL = re.compile(r"\b(?:call|invoke) .*?([@%][\w.]+)\((.*)")
_BUNDLE = re.compile(r' \[ "\w+"\((.*)\) \]')
_USED = re.compile(r'^@llvm\.used = appending global \[(\d+)(.*), section "llvm\.metadata"', re.M)
_CHECKED_LOAD = re.compile(r'@llvm\.type\.checked\.load\((ptr [^,]+, i32 \d+), metadata !"\w+"\)')
_VOLATILE_STORE = re.compile(r"store (?:atomic )?volatile i\d+ (\d+)")
_TOKEN = re.compile(r"[(){}\[\]<>,]")

_NEEDED = {
    "note": "void @note(i64)",
    "show": "void @show(ptr, i64)",
    "poke": "void @poke()",
    "peek_through": "void @peek_through(ptr)",
    "search": "void @search(ptr, i64, i64)",
    "checked_load": "{ ptr, i1 } @checked_load(ptr, i32)",
}


def with_observers(text: str) -> str:
    watched = {
        name: [
            _MARK in each or (bool(weak) and each.startswith("i64")) for each in _split(parameters)
        ]
        for weak, name, parameters in _HEADER.findall(text)
        if weak or _MARK in parameters
    }
    lines = []
    for line in text.split("\n"):
        if line.startswith("  "):
            if "volatile" in line or "i1 true)" in line:
                constant = _VOLATILE_STORE.search(line)
                lines.append(f"  call void @note(i64 {constant[1] if constant else -2})")
            if "load atomic i32, ptr @baton" in line:
                lines.append("  call void @poke()")
            call = _CALL.search(line)
            if call and (call[1] in watched or '"' in line):
                lines += _inspections(call[1], call[2], watched.get(call[1], []))
                line = _BUNDLE.sub("", line)
        lines.append(line)
    text = _CHECKED_LOAD.sub(r"@checked_load(\1)", "\n".join(lines))
    text = _with_registry(text)
    declared = {name for _, name, _ in _HEADER.findall(text)}
    missing = [
        f"declare {header}" for name, header in _NEEDED.items() if f"@{name}" not in declared
    ]
    return "\n".join([text, *missing])


def _inspections(callee: str, rest: str, watched: list[bool]) -> list[str]:
    seen = [
        argument
        for index, argument in enumerate(_split(rest))
        if _MARK in argument or (index < len(watched) and watched[index])
    ]
    if bundle := _BUNDLE.search(rest):
        seen += bundle[1].split(", ")
    lines = []
    for argument in seen:
        type, *_, value = argument.split()
        if callee == "@resolve":
            lines.append(f"  call void @peek_through(ptr {value})")
        elif type == "ptr":
            lines.append(f"  call void @show(ptr {value}, i64 8)")
        else:
            lines.append(f"  call void @note(i64 {value})")
    return lines


def _split(rest: str) -> list[str]:
    """The items of a list whose opening bracket has been read."""
    items = []
    depth = start = 0
    for token in _TOKEN.finditer(rest):
        depth += (token[0] in "({[<") - (token[0] in ")}]>")
        if depth < 0 or (token[0] == "," and not depth):
            items.append(rest[start : token.start()].strip())
            start = token.end()
            if depth < 0:
                break
    return items


def _with_registry(text: str) -> str:
    used = _USED.search(text)
    records = f"ptr @registry, i64 {used[1]}" if used else "ptr null, i64 0"
    text = _USED.sub(r"@registry = internal global [\1\2", text)
    body = f"  call void @search({records}, i64 %key)\n  ret void"
    return text.replace(
        "declare void @look_up(i64)", f"define void @look_up(i64 %key) {{\n{body}\n}}"
    )
