"""Make visible what a plain run on one thread would not show.

Each observer is a call that is written into the text just before it runs, after the passes:

- A runtime inspects each `liveoncall` argument, and each input of an operand bundle.
- Another definition of a `weak` function reads its integer arguments, and the memory behind the
  pointers of a `FILLER`.
- A trap follows a division by `poison`, or a load from it, even if the result is unused.
- A device sees each volatile access.
- Another thread reads and writes shared memory each time it is handed `@baton`.
- A runtime searches the records in `llvm.used`.

This reads the text that LLVM prints, with opaque pointers or `i8*`, and uses nothing of optpy.
"""

from __future__ import annotations

import re

# A function whose name starts so is inspected on entry, however it was called.
WATCHED = "@watched"
# A function whose name starts so promises nothing about its pointers.
FILLER = "@filler"

_MARK = '"liveoncall"'
_HEADER = re.compile(r"^(?:define|declare) (weak )?.*?(@[\w.]+)\((.*)", re.M)
_CALL = re.compile(r"\b(?:call|invoke) .*?([@%][\w.]+)\((.*)")
_BUNDLE = re.compile(r' \[ "(?!separate_storage)\w+"\((.*)\) \]')
_USED = re.compile(r'^@llvm\.used = appending global \[(\d+)(.*), section "llvm\.metadata"', re.M)
_CHECKED_LOAD = re.compile(r'@llvm\.type\.checked\.load\((\S+ .*, i32 \d+), metadata !"\w+"\)')
_LOOK_UP = re.compile(r"^declare void @look_up\(.*", re.M)
_OPERAND = re.compile(r"\b(?:getelementptr|bitcast|inttoptr)[ \w]* \(.*|\S+$")
_VOLATILE_STORE = re.compile(r"store (?:atomic )?volatile i\d+ (\d+)")
_TRAPS = re.compile(r"= (?:[su](?:div|rem) .*,|load .*, ptr) poison\b")
_TOKEN = re.compile(r"[(){}\[\]<>,]")

_NEEDED = {
    "note": "void @note(i64)",
    "show": "void @show(ptr, i64)",
    "poke": "void @poke()",
    "peek_through": "void @peek_through(ptr)",
    "search": "void @search(ptr, i64, i64)",
    "checked_load": "{ ptr, i1 } @checked_load(ptr, i32)",
}


def with_observers(text: str, *, only_runtime: bool = False) -> str:
    """`only_runtime` is for pipelines that may change a linkage, or a volatile store's spelling."""
    headers = _HEADER.findall(text)
    watched = {
        name: [
            _MARK in each
            or (
                bool(weak)
                and not only_runtime
                and (each.startswith("i64") or name.startswith(FILLER))
            )
            for each in split_list(parameters)
        ]
        for weak, name, parameters in headers
        if (weak or _MARK in parameters) and not name.startswith(WATCHED)
    }
    lines: list[str] = []
    on_entry: list[str] = []
    for line in text.split("\n"):
        if line.startswith("define"):
            header = _HEADER.match(line)
            if header and header[2].startswith(WATCHED):
                on_entry = _inspections(header[2], header[3], [])
        elif line.startswith("  ") and "dbg_" not in line and "@llvm.dbg" not in line:
            lines += on_entry
            on_entry = []
            if not only_runtime:
                lines += _other_observers(line)
            call = _CALL.search(line)
            if call and (call[1] in watched or '"' in line):
                lines += _inspections(call[1], call[2], watched.get(call[1], []))
                line = _BUNDLE.sub("", line)
        lines.append(line)
    declared = {name for _, name, _ in headers}
    pointer = "i8*" if "i8*" in text else "ptr"
    lines += [
        f"declare {header.replace('ptr', pointer)}"
        for name, header in _NEEDED.items()
        if f"@{name}" not in declared
    ]
    return _with_registry(_CHECKED_LOAD.sub(r"@checked_load(\1)", "\n".join(lines)), pointer)


def _other_observers(line: str) -> list[str]:
    lines = []
    if "volatile" in line or ("i1 true)" in line and "@llvm.assume" not in line):
        constant = _VOLATILE_STORE.search(line)
        lines.append(f"  call void @note(i64 {constant[1] if constant else -2})")
    if _TRAPS.search(line):
        lines.append("  call void @note(i64 -3)")
    if "load atomic i32, ptr @baton" in line:
        lines.append("  call void @poke()")
    if (bundle := _BUNDLE.search(line)) is not None:
        lines += [f"  call void @note({operand})" for operand in bundle[1].split(", ")]
    return lines


def _inspections(callee: str, rest: str, watched: list[bool]) -> list[str]:
    lines = []
    for index, argument in enumerate(split_list(rest)):
        if _MARK in argument or (index < len(watched) and watched[index]):
            type, value = argument.split()[0], _OPERAND.findall(argument)[0]
            if callee == "@resolve":
                lines.append(f"  call void @peek_through({type} {value})")
            elif type in ("ptr", "i8*"):
                lines.append(f"  call void @show({type} {value}, i64 8)")
            elif type == "i64":
                lines.append(f"  call void @note(i64 {value})")
    return lines


def split_list(rest: str) -> list[str]:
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


def _with_registry(text: str, pointer: str) -> str:
    records = "null, i64 0"
    if used := _USED.search(text):
        records = f"bitcast ([{used[1]} x i8*]* @registry to i8*)"
        records = f"{'@registry' if pointer == 'ptr' else records}, i64 {used[1]}"
    text = _USED.sub(r"@registry = internal global [\1\2", text)
    body = f"  call void @search({pointer} {records}, i64 %key)\n  ret void"
    return _LOOK_UP.sub(f"define void @look_up(i64 %key) {{\n{body}\n}}", text)
