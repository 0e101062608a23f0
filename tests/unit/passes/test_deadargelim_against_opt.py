"""Random call graphs, dense in what deadargelim edits, must come out exactly as from opt."""

import random
import subprocess

import pytest

import optpy
from tests.support import tool

FIELDS = {
    "{ i32, i32 }": ["i32", "i32"],
    "<{ i32, ptr, i32 }>": ["i32", "ptr", "i32"],
    "[3 x i32]": ["i32", "i32", "i32"],
    "%pair": ["ptr", "i32"],
    "{ i32 }": ["i32"],
    "{ { i32, i32 }, i32 }": ["{ i32, i32 }", "i32"],
}
TYPES = ["i32", "i32", "i32", "ptr", "ptr", "{}", *FIELDS]
LINKAGES = ["internal"] * 6 + ["private", "", "", "linkonce_odr"]


class Body:
    def __init__(self, rng, signatures, parameters):
        self.rng, self.signatures = rng, signatures
        self.values = [(type, f"%a{index}") for index, type in enumerate(parameters)]
        self.lines = []
        self.block = "entry"

    def operand(self, type):
        known = [name for each, name in self.values if each == type]
        if type == "ptr" and self.rng.random() < 0.05:
            return f"@f{self.rng.randrange(len(self.signatures))}"
        return self.rng.choice(known) if known and self.rng.random() < 0.8 else "zeroinitializer"

    def define(self, type, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(text if type == "void" else f"{name} = {text}")
        self.values.append((type, name))

    def call(self):
        rng = self.rng
        index = rng.randrange(len(self.signatures))
        result, parameters, is_variadic = self.signatures[index]
        passed = parameters + rng.choices(TYPES, k=rng.randrange(3) * is_variadic)
        arguments = [f"{t} {'noundef' * (t == 'i32')} {self.operand(t)}" for t in passed]
        type = f"{result} ({', '.join(parameters + ['...'] * is_variadic)})"
        text = f"{type} @f{index}({', '.join(arguments)})"
        if rng.random() < 0.1:
            text += f' [ "tag"(i32 {self.operand("i32")}) ]'
        if rng.random() < 0.8:
            self.define(result, f"call {text}, !note !{{}}")
            return
        after = f"b{len(self.lines)}"
        self.define(result, f"invoke {text} to label %{after} unwind label %pad")
        self.lines.append(f"{after}: %{after}.phi = phi i32 [ 0, %{self.block} ]")
        self.block = after

    def step(self):
        rng = self.rng
        choice = rng.random()
        aggregates = [type for type, _ in self.values if type in FIELDS]
        if choice < 0.45:
            self.call()
        elif choice < 0.7 and aggregates:
            type = rng.choice(aggregates)
            index = rng.randrange(len(FIELDS[type]))
            self.define(FIELDS[type][index], f"extractvalue {type} {self.operand(type)}, {index}")
        elif choice < 0.87:
            type = rng.choice(list(FIELDS))
            index = rng.randrange(len(FIELDS[type]))
            field = f"{FIELDS[type][index]} {self.operand(FIELDS[type][index])}"
            self.define(type, f"insertvalue {type} {self.operand(type)}, {field}, {index}")
        else:
            type = rng.choice(TYPES)
            self.lines.append(f"store {type} {self.operand(type)}, ptr @sink")


def random_module(seed):
    rng = random.Random(seed)
    signatures = [
        (rng.choice([*TYPES, "void"]), rng.choices(TYPES, k=rng.randrange(4)), rng.random() < 0.2)
        for _ in range(rng.randrange(2, 8))
    ]
    lines = ["%pair = type { ptr, i32 }", "@sink = external global i8", "declare i32 @eh(...)"]
    for index, (result, parameters, is_variadic) in enumerate(signatures):
        body = Body(rng, signatures, parameters)
        if is_variadic and rng.random() < 0.4:
            body.lines.append("call void @llvm.va_start.p0(ptr @sink)")
        for _ in range(rng.randrange(14)):
            body.step()
        listed = [f"{t} {'noundef' * (t == 'i32')} %a{i}" for i, t in enumerate(parameters)]
        lines += [
            f"define {rng.choice(LINKAGES)} {result} @f{index}",
            f"({', '.join(listed + ['...'] * is_variadic)}) personality ptr @eh {{ entry:",
            *body.lines,
            "ret void" if result == "void" else f"ret {result} {body.operand(result)}",
            "pad: landingpad i8 cleanup",
            "unreachable }",
        ]
    return "\n".join(lines)


def without_comments(text):
    lines = (line.partition(";")[0].rstrip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("source_filename")]


@pytest.mark.parametrize("seed", range(60))
def test_same_text_as_opt(seed):
    text = random_module(seed)
    command = [tool("opt-22"), "-S", "-passes=deadargelim"]
    theirs = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    module = optpy.parse(text)
    optpy.run(module, "deadargelim")
    assert without_comments(str(module)) == without_comments(theirs.stdout)
