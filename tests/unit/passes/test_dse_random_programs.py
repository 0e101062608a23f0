"""Seeded programs that are dense in overlapping writes behave the same after dse."""

import random

import pytest
from support import run, tool

import optpy

PRELUDE = """
@g = global [32 x i8] zeroinitializer
@slot = global ptr @g
@sum = global i64 0
@format = constant [6 x i8] c"%llx\\0A\\00"
declare i32 @printf(ptr, ...)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0)
  memory(inaccessiblemem: readwrite)
define void @mix(i64 %v) nounwind willreturn memory(inaccessiblemem: readwrite) {
  %old = load i64, ptr @sum
  %spread = mul i64 %old, 1000003
  %new = add i64 %spread, %v
  store i64 %new, ptr @sum
  ret void
}
define void @look(ptr captures(none) %p) nounwind memory(argmem: read, inaccessiblemem: readwrite) {
  %v = load i256, ptr %p, align 1
  %r = call i256 @fold(i256 %v)
  %n = trunc i256 %r to i64
  call void @mix(i64 %n)
  ret void
}
define void @spy() nounwind {
  %p = load ptr, ptr @slot
  call void @look(ptr %p)
  ret void
}
define void @scribble() nounwind {
  %p = load ptr, ptr @slot
  store i64 -3, ptr %p, align 1
  ret void
}
define void @fill(ptr captures(none) initializes((0, 4)) %p) nounwind memory(argmem: readwrite) {
  store i32 77, ptr %p, align 1
  ret void
}
define i256 @fold(i256 %v) nounwind willreturn memory(none) {
  %a = lshr i256 %v, 128
  %b = mul i256 %a, 31
  %c = add i256 %b, %v
  %d = lshr i256 %c, 64
  %e = mul i256 %d, 131
  %f = add i256 %e, %c
  ret i256 %f
}
"""


class Writer:
    """Every object has 32 bytes, all of them set first, and every access stays inside them."""

    def __init__(self, generator):
        self.random = generator
        self.lines = []
        self.count = 0
        self.block = "entry"
        self.objects = generator.sample(["%a", "%b", "%m", "%p", "%q", "@g"], 3)

    def emit(self, text, named=True):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}" if named else text)
        return f"%v{self.count}"

    def label(self, name):
        self.lines.append(f"{name}:")
        self.block = name

    def address(self, bases, indices):
        pointer = self.random.choice(bases)
        if indices and self.random.random() < 0.4:
            index = self.random.choice(indices)
            if self.random.random() < 0.4:
                index = self.emit(f"add nsw i32 {index}, 1")
            pointer = self.emit(f"getelementptr inbounds i32, ptr {pointer}, i32 {index}")
        offset = self.random.choice([0, 0, 0, 1, 4, 4, 8])
        return self.emit(f"getelementptr inbounds i8, ptr {pointer}, i64 {offset}")

    def condition(self, indices):
        bit = self.random.choice([*indices, "%x"])
        masked = self.emit(f"and i32 {bit}, {self.random.choice([1, 2])}")
        return self.emit(f"icmp eq i32 {masked}, 0")

    def access(self, bases, indices):
        pick, emit = self.random.choice, self.emit
        kind, type = pick("sssssssslnnmmceYWKfpt"), pick(["i8", "i16", "i32", "i32", "i64"])
        pointer = self.address(bases, indices) if kind in "slnf" else pick(bases)
        if kind == "s":
            emit(f"store {type} {pick([0, 0, 1, -1, 90])}, ptr {pointer}, align 1", False)
        elif kind == "l":
            value = emit(f"load i64, ptr {pointer}, align 1")
            emit(f"call void @mix(i64 {value})", False)
        elif kind == "n":
            value = emit(f"load {type}, ptr {pointer}, align 1")
            self.access(bases, indices)
            emit(f"store {type} {value}, ptr {pointer}, align 1", False)
        elif kind in "mc":
            name, source = ("set", f"i8 {pick([0, -1])}") if kind == "m" else ("move", None)
            source = source or f"ptr {pick(bases)}"
            arguments = f"ptr {pointer}, {source}, i64 {pick([4, 12, 32])}, i1 0"
            emit(f"call void @llvm.mem{name}({arguments})", False)
        elif kind == "p":
            bases.append(emit("load ptr, ptr @slot"))
        elif kind == "t":
            bases.append(
                emit(f"select i1 {self.condition(indices)}, ptr {pointer}, ptr {bases[0]}")
            )
        else:
            texts = {
                "e": f"store ptr {pointer}, ptr @slot",
                "Y": "call void @spy()",
                "W": "call void @scribble()",
                "K": f"call void @look(ptr {pointer})",
                "f": f"call void @fill(ptr {pointer})",
            }
            emit(texts[kind], False)

    def body(self, bases, indices, depth):
        for _ in range(self.random.randint(1, 7 - 2 * depth)):
            roll = self.random.random() if depth < 2 else 1
            self.count += 1
            name = f"b{self.count}"
            if roll < 0.15:
                self.choice(name, bases, indices, depth)
            elif roll < 0.27:
                self.loop(name, bases, indices, depth)
            else:
                self.access(bases, indices)

    def choice(self, name, bases, indices, depth):
        self.emit(f"br i1 {self.condition(indices)}, label %{name}.0, label %{name}.1", False)
        incoming = []
        for arm in (0, 1):
            self.label(f"{name}.{arm}")
            inner = bases.copy()
            self.body(inner, indices, depth + 1)
            if arm and self.random.random() < 0.2:
                self.emit("br label %exit", False)
            else:
                incoming.append(f"[{self.random.choice(inner)}, %{self.block}]")
                self.emit(f"br label %{name}", False)
        self.label(name)
        bases.append(self.emit(f"phi ptr {', '.join(incoming)}"))

    def loop(self, name, bases, indices, depth):
        before = self.block
        self.emit(f"br label %{name}", False)
        self.label(name)
        index = self.emit(f"phi i32 [0, %{before}], [%{name}.next, %{name}.latch]")
        start = self.random.choice(bases)
        carried = self.emit(f"phi ptr [{start}, %{before}], [%{name}.p, %{name}.latch]")
        bases += [carried] * (self.random.random() < 0.3)
        self.body(bases, [*indices, index], depth + 1)
        self.emit(f"br label %{name}.latch", False)
        self.label(f"{name}.latch")
        self.emit(f"%{name}.p = bitcast ptr {self.random.choice(bases)} to ptr", False)
        self.emit(f"%{name}.next = add nsw i32 {index}, 1", False)
        more = self.emit(f"icmp ult i32 %{name}.next, 3")
        self.emit(f"br i1 {more}, label %{name}, label %{name}.end", False)
        self.label(f"{name}.end")
        if self.random.random() < 0.5:
            indices = [*indices, index]
            self.access(bases, indices)

    def function(self, name):
        self.lines = ["%a = alloca [32 x i8]", "%b = alloca [32 x i8]"]
        self.lines += ["call void @llvm.lifetime.start(ptr %a)", "%m = call ptr @malloc(i64 32)"]
        for local, byte in (("%a", 5), ("%b", 0), ("%m", 0)):
            self.emit(f"call void @llvm.memset(ptr {local}, i8 {byte}, i64 32, i1 0)", False)
        self.body(self.objects.copy(), [], 0)
        self.lines += ["br label %exit", "exit:"]
        if self.random.random() < 0.6:
            self.lines.append(f"call void @look(ptr {self.objects[0]})")
        self.lines += [
            "store ptr @g, ptr @slot",
            "call void @llvm.lifetime.end(ptr %a)",
            "ret void",
        ]
        return "\n".join(
            [f"define void @{name}(ptr %p, ptr %q, i32 %x) {{\nentry:", *self.lines, "}"]
        )


def program(seed, functions):
    generator = random.Random(seed)
    parts = [PRELUDE, *(Writer(generator).function(f"f{n}") for n in range(functions))]
    main = ["define i32 @main() optnone noinline {", "%p = alloca i256", "%q = alloca i256"]
    for n in range(functions):
        main += ["store i256 123456789, ptr %p", "store i256 -77, ptr %q", "store i64 0, ptr @sum"]
        for x, second in enumerate(["%q", "%p", "@g", "%q"]):
            main.append(f"call void @f{n}(ptr %p, ptr {second}, i32 {x})")
            main += [f"call void @look(ptr {seen})" for seen in ("%p", "%q", "@g")]
        main.append(f"%s{n} = load i64, ptr @sum")
        main.append(f"call i32 (ptr, ...) @printf(ptr @format, i64 %s{n})")
    return "\n".join([*parts, *main, "ret i32 0", "}"])


@pytest.mark.parametrize("seed", range(2))
def test_behaviour_stays(seed):
    lli = tool("lli-22")
    module = optpy.parse(program(seed, 60))
    before = str(module)
    optpy.run(module, "dse")
    after = str(module)
    assert after.count("store ") < before.count("store ") - 60
    assert run(lli, "-O0", input=after).stdout == run(lli, "-O0", input=before).stdout
