"""Give a generated program typed pointers: each is an `i8*`, cast where its pointee matters."""

from __future__ import annotations

import re

from fuzz.programs.observers import split_list

_TYPE = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]|<[^>]*>|\b(?:i\d+|ptr|void|double)\b)"
_VALUE = r"[%@][\w.]+"
_FUNCTION = re.compile(rf"^(?:define|declare) .*?({_TYPE}) (@[\w.]+)\((.*)", re.M)
_VARIABLE = re.compile(
    rf"^(@[\w.]+) = .*?\b(?:global|constant|alias) ({_TYPE}(?: \([^)]*\))?)", re.M
)
_ADDRESS_OF_GLOBAL = re.compile(r"(?<=[ \[])@[\w.]+(?![\w.(])")
_BY_VALUE = re.compile(rf"ptr ((?:[^,%@]*? )?byval\(({_TYPE})\)[^,%@)]*)({_VALUE})?")
# Each matches up to the address, and names its pointee.
_ACCESSES = [
    re.compile(rf"({before})ptr (?P<address>{_VALUE}){after}")
    for before, after in (
        (rf"\bstore (?:atomic )?(?:volatile )?(?P<type>{_TYPE}) .*, ", ""),
        (rf"= load (?:atomic )?(?:volatile )?(?P<type>{_TYPE}), ", ""),
        (rf"= getelementptr (?:inbounds )?(?P<type>{_TYPE}), ", ""),
        (r"= (?:atomicrmw \w+|cmpxchg) ", rf"(?=, (?P<type>{_TYPE}))"),
        (r"(?P<type><4 x i32>)(?: @llvm\.masked\.load\S*\(| <[^>]*>, )", "(?=, i32 1)"),
    )
]
_CALL = re.compile(rf"\b(?:call|invoke) ({_TYPE})( \([^)]*\))? ({_VALUE})\((.*)")
_DERIVED = re.compile(rf"  ({_VALUE}) = (?:alloca|getelementptr(?: inbounds)?) ({_TYPE})(.*)")


def with_typed_pointers(text: str) -> str:
    types = dict(_VARIABLE.findall(text))
    for result, name, parameters in _FUNCTION.findall(text):
        types[name] = _function_type(result, parameters)

    def cast_global(found: re.Match[str]) -> str:
        # Shrinking may have left the name undefined, which is for LLVM to say.
        name, type = found[0], types.get(found[0], "i8")
        return name if type == "i8" else f"bitcast ({type}* {name} to ptr)"

    lines: list[str] = []
    entry_casts: list[str] = []
    for number, line in enumerate(text.split("\n")):
        if line.startswith("  "):
            typed = [*entry_casts, *_instruction(line, f"%cast{number}", types)]
            entry_casts = []
        elif line.startswith(("define", "declare")):
            entry_casts = [
                f"  {name} = bitcast {pointee}* {name}.typed to ptr"
                for _, pointee, name in _BY_VALUE.findall(line)
                if name
            ]
            line = _BY_VALUE.sub(lambda m: f"{m[2]}* {m[1]}{m[3] + '.typed' if m[3] else ''}", line)
            typed = [re.sub(r"(llvm\.masked.*)ptr", r"\1<4 x i32>*", line)]
        elif line.startswith("@llvm.global_ctors"):
            lines.append(line.replace("i32, ptr,", "i32, void ()*,").replace("ptr @", "void ()* @"))
            continue
        elif alias := re.match(r"(@\S+ = internal alias (.*)), ptr (@\S+)$", line):
            lines.append(f"{alias[1]}, {alias[2]}* {alias[3]}")
            continue
        else:
            typed = [line]
        lines += [_ADDRESS_OF_GLOBAL.sub(cast_global, each) for each in typed]
    return re.sub(r"\bptr\b", "i8*", "\n".join(lines))


def _instruction(line: str, stem: str, types: dict[str, str]) -> list[str]:
    before: list[str] = []
    after: list[str] = []

    def cast(value: str, pointee: str) -> str:
        name = f"{stem}.{len(before)}"
        before.append(f"  {name} = bitcast ptr {value} to {pointee}*")
        return name

    if access := next(filter(None, (each.search(line) for each in _ACCESSES)), None):
        address = f"{access['type']}* {cast(access['address'], access['type'])}"
        line = line[: access.end(1)] + address + line[access.end("address") :]
    elif call := _CALL.search(line):
        if call[3].startswith("%"):
            type = call[1] + call[2] if call[2] else _function_type(call[1], call[4])
            line = f"{line[: call.start(3)]}{cast(call[3], type)}{line[call.end(3) :]}"
        elif call[2] and call[3] in types:
            line = f"{line[: call.start(1)]}{types[call[3]]}{line[call.end(2) :]}"
        line = _BY_VALUE.sub(lambda m: f"{m[2]}* {m[1]}{cast(m[3], m[2])}", line)
    if derived := _DERIVED.match(line):
        name, pointee, rest = derived.groups()
        if field := re.search(r", i32 0, i32 (\d)", rest):
            pointee = split_list(pointee[1:])[int(field[1])]
        line = line.replace(name, f"{name}.typed", 1)
        after.append(f"  {name} = bitcast {pointee}* {name}.typed to ptr")
    return [*before, line, *after]


def _function_type(result: str, parameters: str) -> str:
    types = []
    for parameter in filter(None, split_list(parameters)):
        copied = _BY_VALUE.match(parameter)
        types.append(f"{copied[2]}*" if copied else parameter.split()[0])
    return f"{result} ({', '.join(types)})"
