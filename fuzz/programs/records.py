"""Records that only `llvm.used` holds, on condition that the program uses their dependencies.

A dependency is used in a way that LLVM can inline, fold, resolve or evaluate. The result is always
shown, so no pass may take the use for dead code.
"""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs.builder import Builder, Program
from fuzz.programs.model import Record


def add_records(program: Program) -> None:
    """Finding one record may lead to asking for an earlier one."""
    random, parts = program.random, program.parts
    names = [f"@type{index}" for index in range(4)]
    for name in names:
        _add_dependency(program, name)
    entries: list[str] = []
    for key in range(random.randint(1, 4)):
        lines = [f"call void @note(i64 {200 + key})"]
        if program.records and random.random() < 0.6:
            lines += _request(program)
        program.define(f"internal void @found{key}()", *lines, "ret void")
        fields = f"{{ i64, ptr }} {{ i64 {key}, ptr @found{key} }}"
        parts.append(Part([f"@record{key} = internal constant {fields}"]))
        triggers: list[list[str]] = []
        for _ in range(random.choice((0, 1, 1, 1, 2))):
            mode, needs = random.randint(0, 1), random.sample([*names, "@shared"], 2)
            listed = ", ".join(f"ptr {name}" for name in needs)
            entries.append(f"!{10 + len(entries)}")
            parts.append(
                Part([f"{entries[-1]} = !{{ptr @record{key}, i32 {mode}, !{{{listed}}}}}"])
            )
            # What is only declared here counts as live, so it need not be used.
            for group in [needs] if mode else [[name] for name in needs]:
                triggers.append([name for name in group if name != "@shared"])
        program.records.append(Record(key, triggers or [[]]))
    members = ", ".join(f"ptr @record{record.key}" for record in program.records)
    array = f"[{len(program.records)} x ptr] [{members}]"
    used = f'@llvm.used = appending global {array}, section "llvm.metadata"'
    parts.append(Part([used, f"!llvm.used.conditional = !{{{', '.join(entries)}}}"]))


def look_up(b: Builder) -> bool:
    """Ask the runtime for a conditional record, having used what keeps it alive."""
    if not b.signature.is_open or not b.program.records:
        return False
    with b.part():
        for line in _request(b.program):
            b.must(line)
    return True


def _request(program: Program) -> list[str]:
    record, lines = program.random.choice(program.records), []
    for name in program.random.choice(record.triggers):
        value = program.name("%v")
        lines += [line.replace("%use", value) for line in program.dependency_uses[name]]
    return [*lines, f"call void @look_up(i64 {record.key})"]


def _add_dependency(program: Program, name: str) -> None:
    random, parts = program.random, program.parts
    way = random.choice(("passed", "compared", "loaded", "loaded", "called", "called", "called"))
    defined = f"{name}.body" if random.random() < 0.25 else name
    linkage = random.choice(("internal", "internal", "private", "linkonce_odr"))
    if way == "called":
        type, attributes = "i64 (i64)", random.choice(("", "alwaysinline", "memory(none)"))
        header = f"{linkage} i64 {defined}(i64 %unused) nounwind willreturn {attributes}"
        program.define(header, "ret i64 5")
    else:
        type, kind = "i64", random.choice(("constant", "unnamed_addr constant", "global"))
        parts.append(Part([f"{defined} = {linkage} {kind} i64 5"]))
    if defined != name:
        parts.append(Part([f"{name} = internal alias {type}, ptr {defined}"]))
    uses = {
        "passed": [f"call void @touch(ptr {name})", "%use = add i64 0, 5"],
        "compared": [f"%use.c = icmp eq ptr {name}, null", "%use = zext i1 %use.c to i64"],
        "loaded": [f"%use = load i64, ptr {name}"],
        "called": [f"%use = call i64 {name}(i64 1)"],
    }[way]
    if random.random() < 0.2:
        # Only a constructor uses it, which `globalopt` can run at compile time.
        parts.append(Part([f"{name}.copy = internal global i64 0"]))
        stored = f"store i64 %use, ptr {name}.copy"
        program.define(f"internal void {name}.construct()", *uses, stored, "ret void")
        program.constructors.append(f"{name}.construct")
        uses = [f"%use = load i64, ptr {name}.copy"]
    program.dependency_uses[name] = [*uses, "call void @note(i64 %use)"]
