"""`dse<aggressive>` with summaries: random call graphs behave the same, and deep ones finish."""

from random import Random

import optpy
from optpy.ir import ConstantInt, GlobalVariable

FUNCTIONS, BLOCKS, STEPS = 4, 3, 400
PRELUDE = """
@g = internal global [32 x i8] zeroinitializer
@h = internal global [32 x i8] zeroinitializer
@slot = global ptr null
declare i1 @choose() memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @show(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @may_throw() memory(inaccessiblemem: readwrite) willreturn
declare void @peek() nounwind
declare i32 @personality(...)
"""


def random_function(random, number):
    lines = [f"define ptr @f{number}(ptr %p, ptr %q) personality ptr @personality {{"]
    lines += ["%a = alloca [32 x i8]", "%c = call i1 @choose()"]
    lines += [f"br i1 %c, label %b0, label %b{random.choice((0, 0, 1))}"]

    def define(text):
        lines.append(f"%v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    def address():
        base = random.choice(("%p", "%p", "%p", "%q", "%a", "%a", "@g", "@h"))
        if random.random() < 0.05:
            base = define(f"select i1 %c, ptr {base}, ptr %q")
        offset = random.choice((0, 0, 0, 4))
        return define(f"getelementptr i8, ptr {base}, i64 {offset}") if offset else base

    def call():
        is_leaf = number == FUNCTIONS - 1
        callee = random.randrange(0 if is_leaf or random.random() < 0.1 else number + 1, FUNCTIONS)
        return f"ptr @f{callee}(ptr {address()}, ptr {address()})"

    def show(pointer):
        lines.append(f"call void @show(i32 {define(f'load i32, ptr {pointer}')})")

    calls = 0 if number == FUNCTIONS - 1 else 8
    kinds = ["store"] * 14 + ["fill", "copy", "load"] * 2 + ["call"] * calls
    kinds += random.sample(["capture", "peek", "throw", "reload", "store", "store"], 2)
    for block in range(BLOCKS):
        lines.append(f"b{block}:")
        for kind in random.choices(kinds, k=random.randrange(1, 4)):
            if kind == "store":
                lines.append(f"store i32 {random.randrange(1, 4)}, ptr {address()}")
            elif kind == "fill":
                lines.append(f"call void @llvm.memset.p0.i64(ptr {address()}, i8 9, i64 8, i1 0)")
            elif kind == "copy":
                operands = f"ptr {address()}, ptr {address()}, i64 8, i1 0"
                lines.append(f"call void @llvm.memmove.p0.p0.i64({operands})")
            elif kind == "load":
                show(address())
            elif kind == "reload":
                show(define("load ptr, ptr @slot"))
            elif kind == "capture":
                lines.append(f"store ptr {address()}, ptr @slot")
            elif kind != "call":
                lines.append(f"call void @{'peek' if kind == 'peek' else 'may_throw'}()")
            elif random.random() < 0.3:
                label = f"n{len(lines)}"
                lines += [f"invoke {call()} to label %{label} unwind label %pad", f"{label}:"]
            else:
                result = define(f"call {call()}")
                if random.random() < 0.2:
                    show(result)
        other = random.choice((block + 1, block + 1, random.randrange(BLOCKS + 1)))
        lines.append(f"br i1 {define('call i1 @choose()')}, label %b{block + 1}, label %b{other}")
    lines += [f"b{BLOCKS}:", f"ret ptr {random.choice(('%p', '@h', '@h'))}"]
    lines += ["pad:", "%e = landingpad ptr catch ptr null"]
    show(address())
    return "\n".join([*lines, "ret ptr %p", "}"])


class ThrownError(Exception):
    pass


class Machine:
    """Runs `@f0`. A stack slot that is gone, or that was never written, reads as None."""

    def __init__(self, module, seed):
        self.random, self.seen, self.memory, self.frames = Random(seed), [], {}, []
        self.choices = 0
        self.globals = {each: (each.name, 0) for each in map(module.get, ("g", "h", "slot"))}
        self.memory["slot", 0] = ("h", 0)
        try:
            self.run(module.get("f0"), [("x", 0), self.random.choice([("x", 0), ("y", 0)])])
        except ThrownError:
            pass
        except TimeoutError:
            return
        self.seen.append([self.read((name, 0), 24) for name in "xy"])

    def read(self, pointer, size):
        name, offset = pointer
        if isinstance(name, int) and name not in self.frames:
            return [None] * size
        return [self.memory.get((name, offset + index)) for index in range(size)]

    def write(self, pointer, data):
        self.memory.update({(pointer[0], pointer[1] + i): byte for i, byte in enumerate(data)})

    def call(self, callee, given):
        if callee.name in ("choose", "may_throw"):
            self.choices += 1
            if self.choices > STEPS or len(self.frames) > 30:
                raise TimeoutError
            is_chosen = self.random.random() < 0.6
            if callee.name == "may_throw" and is_chosen:
                raise ThrownError
            return is_chosen
        if callee.name == "show":
            self.seen.append(given[0])
        elif callee.name == "peek":
            self.seen.append(self.read(self.memory["slot", 0], 8))
        elif callee.name.startswith("llvm.memset"):
            self.write(given[0], [given[1]] * given[2])
        elif callee.name.startswith("llvm.memmove"):
            self.write(given[0], self.read(given[1], given[2]))
        else:
            return self.run(callee, given)
        return None

    def run(self, function, arguments):
        self.frames.append(self.choices)
        try:
            return self.run_body(function, dict(zip(function.arguments, arguments, strict=False)))
        finally:
            self.frames.pop()

    def run_body(self, function, values):
        def value_of(operand):
            if isinstance(operand, GlobalVariable):
                return self.globals[operand]
            return operand.value if isinstance(operand, ConstantInt) else values.get(operand)

        block = function.entry
        while True:
            for each in block.instructions():
                given, opcode = list(map(value_of, each.operands)), each.opcode
                if opcode == "alloca":
                    values[each] = (self.frames[-1], 0)
                elif opcode == "getelementptr":
                    values[each] = (given[0][0], given[0][1] + given[1])
                elif opcode == "select":
                    values[each] = given[1] if given[0] else given[2]
                elif opcode == "load":
                    is_pointer = each.type.is_pointer
                    values[each] = self.memory[given[0]] if is_pointer else self.read(given[0], 4)
                elif opcode == "store":
                    is_pointer = each.value.type.is_pointer
                    self.write(
                        given[1], [given[0]] if is_pointer else given[0].to_bytes(4, "little")
                    )
                elif opcode == "call":
                    values[each] = self.call(each.callee, given)
                elif opcode == "invoke":
                    try:
                        self.call(each.callee, given)
                        block = each.normal_destination
                    except ThrownError:
                        block = each.unwind_destination
                elif opcode == "br":
                    block = each.successors[not given[0]]
                elif opcode == "ret":
                    return given[0]


def check(seed):
    """Returns how many more instructions go than with plain `dse`."""
    random = Random(seed)
    text = PRELUDE + "\n".join(random_function(random, number) for number in range(FUNCTIONS))
    before, after, plain = (optpy.parse(text) for _ in range(3))
    optpy.run(after, "dse<aggressive>")
    optpy.run(plain, "dse")
    for path in range(12):
        assert Machine(after, path).seen == Machine(before, path).seen, (seed, path)
    return str(plain).count("\n") - str(after).count("\n")


def test_random_call_graphs_show_the_same_bytes():
    assert sum(map(check, range(60))) > 30


def test_a_summary_passes_up_a_chain_deeper_than_the_python_stack():
    depth = 3000
    links = "".join(
        f"define void @f{i}(ptr %p) {{\ncall void @f{i + 1}(ptr %p)\nret void\n}}\n"
        for i in range(depth)
    )
    module = optpy.parse(
        "define void @top(ptr %p) {\nstore i8 77, ptr %p\ncall void @f0(ptr %p)\nret void\n}\n"
        f"{links}define void @f{depth}(ptr %p) {{\nstore i8 1, ptr %p\nret void\n}}\n"
    )
    optpy.run(module, "dse<aggressive>")
    assert "store i8 77" not in str(module) and "store i8 1," in str(module)
