"""Random fills, copies and reads show the same bytes after `dse<aggressive>`, on random paths."""

import re
from random import Random

import optpy
from optpy.ir import ConstantInt

SIZE, BLOCKS = 256, 5
BUFFERS = ("%p", "%a", "%b")


def random_function(random):
    lines = ["declare i1 @choose() memory(inaccessiblemem: readwrite) nounwind"]
    lines += ["declare void @show(i64) memory(inaccessiblemem: readwrite) nounwind"]
    lines += ["define void @f(ptr %p) {", *(f"%{each} = alloca i8, i64 {SIZE}" for each in "ab")]

    def address(size):
        offset, name = random.randrange(0, SIZE - size + 1, 4), f"%v{len(lines)}"
        lines.append(f"{name} = getelementptr i8, ptr {random.choice(BUFFERS)}, i64 {offset}")
        return name

    lines.append("br label %b0")
    for number in range(BLOCKS):
        lines.append(f"b{number}:")
        for _ in range(random.randrange(1, 5)):
            size, kind = random.choice((8, 30, 100, SIZE)), random.randrange(4)
            to = f"ptr align 4 {address(size)}"
            if kind < 2:
                fill = f"i8 {len(lines)}"
                lines.append(f"call void @llvm.memset.p0.i64({to}, {fill}, i64 {size}, i1 false)")
            elif kind == 2:
                rest = f"ptr {address(size)}, i64 {size}, i1 false"
                lines.append(f"call void @llvm.memmove.p0.p0.i64({to}, {rest})")
            else:
                source, name = address(8), f"%v{len(lines)}"
                lines += [f"{name} = load i64, ptr {source}", f"call void @show(i64 {name})"]
        lines.append(f"%c{number} = call i1 @choose()")
        other = random.randrange(BLOCKS + 1)
        lines.append(f"br i1 %c{number}, label %b{number + 1}, label %b{other}")
    return "\n".join([*lines, f"b{BLOCKS}:", "ret void", "}"])


def observations(function, seed):
    """What each load reads, and what the caller finds in `%p`."""
    random, memory, seen = Random(seed), bytearray(SIZE), []
    values = {function.arguments[0]: 0}
    block = function.entry
    while True:
        for instruction in block.instructions():
            given = [
                each.value if isinstance(each, ConstantInt) else values.get(each)
                for each in instruction.operands
            ]
            callee = getattr(instruction, "intrinsic", "")
            if instruction.opcode == "alloca":
                values[instruction] = len(memory)
                memory += bytes(SIZE)
            elif instruction.opcode == "getelementptr":
                values[instruction] = sum(given)
            elif instruction.opcode == "load":
                seen.append(memory[given[0] : given[0] + 8])
            elif callee:
                to, what, size = given[:3]
                written = [what] * size if "memset" in callee else memory[what : what + size]
                memory[to : to + size] = written
        if not block.successors:
            return seen, memory[:SIZE]
        block = block.successors[0] if random.random() < 0.6 else block.successors[-1]


def test_the_same_bytes_are_observed():
    splits = 0
    for seed in range(60):
        text = random_function(Random(seed))
        before, after = optpy.parse(text), optpy.parse(text)
        optpy.run(after, "dse<aggressive>")
        fills = re.findall(r", i8 (\d+), i64", str(after))
        splits += len(fills) > len(set(fills))
        for path in range(5):
            assert observations(after["f"], path) == observations(before["f"], path), text
    assert splits


def test_a_variable_index_is_compared_with_up_to_64_places():
    def is_removed(places):
        lines = ["define i32 @f(ptr %a, i64 %i) {"]
        for k in range(places):
            lines += [
                f"%x{k} = getelementptr [2 x i32], ptr %a, i64 {k}",
                f"store i32 7, ptr %x{k}",
            ]
        lines += ["%y = getelementptr [2 x i32], ptr %a, i64 %i, i64 1", "%v = load i32, ptr %y"]
        lines += [f"store i32 %v, ptr %x{k}" for k in range(places)]
        module = optpy.parse("\n".join([*lines, "ret i32 %v", "}"]))
        optpy.run(module, "dse<aggressive>", options={"dse-memoryssa-walklimit": 0})
        return "i32 7" not in str(module)

    assert is_removed(64)
    assert not is_removed(65)
