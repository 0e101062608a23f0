"""Arguments and results that feed nothing but each other, unless one step is seen after all."""

from __future__ import annotations

from fuzz.programs import accesses, control, functions, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import FIELDS, TEXT, Parameter, Signature

_PAIR = "{ i64, i64 }"


def dead_accumulator(b: Builder) -> bool:
    signature = _define_recursion(b)
    odd = b.value(f"or i64 {b.number()}, 1")
    arguments = f"i64 {b.pick((1, 2, 3))}, i64 {b.number()}, i64 {odd}, ptr {TEXT.name}"
    result = b.value(f"call {signature.result} {signature.name}({arguments})", "%r")
    if b.chance(0.4):
        b.use(_field(b, signature.result, result))
    return True


def allocator_with_dead_argument(b: Builder) -> bool:
    """`allocsize` has to follow its parameter."""
    if not b.signature.observes:
        return False
    name, size, place = b.name("@sized"), b.pick((8, 16, 32)), b.pick(range(3))
    parameters, arguments = ["i64 %dead", "i64 %unused"], ["i64 1", f"i64 {b.pick((2, 4))}"]
    parameters.insert(place, "i64 %size")
    arguments.insert(place, f"i64 {size}")
    b.program.define(
        f"internal noalias ptr {name}({', '.join(parameters)}) nounwind allocsize({place})",
        f"%twice = add i64 {b.pick(('%dead', '%size'))}, %size",
        "%block = call ptr @calloc(i64 1, i64 %size)",
        "ret ptr %block",
    )
    result = b.value(f"call ptr {name}({', '.join(arguments)})", "%m")
    pointer = b.add(objects.new_pointer(b, result, size)._replace(may_be_stack=False))
    accesses.store(b, pointer)
    accesses.look(b, pointer)
    return True


def _define_recursion(outer: Builder) -> Signature:
    """`%odd` may divide and `%text` may be read, but not if they are replaced by `poison`."""
    parameters = [*map(Parameter, ("%depth", "%sum", "%odd")), Parameter("%text", pointer=TEXT)]
    signature = Signature(outer.name("@accumulate"), is_open=False, parameters=parameters)
    signature.observes, signature.may_throw = outer.signature.observes, False
    signature.result = type = outer.pick(("i64", "i64", _PAIR))
    signature.linkage = outer.pick(("internal", "internal", "internal", ""))
    b = Builder(outer.program, signature, 0)
    b.scope.numbers += ["%depth", "%sum"]
    b.label("entry")
    _compute(b)
    with b.part(), b.nested():
        b.must(f"br i1 {b.fixed_value('icmp eq i64 %depth, 0')}, label %last, label %deeper")
        b.label("deeper")
        less, odd = b.fixed_value("sub i64 %depth, 1"), b.fixed_value("add i64 %odd, 2")
        text = b.fixed_value("getelementptr inbounds i8, ptr %text, i64 1")
        arguments = f"i64 {less}, i64 {b.scope.numbers[-1]}, i64 {odd}, ptr {text}"
        result = b.fixed_value(f"call {type} {signature.name}({arguments})", "%r")
        b.scope.aggregates.append((result, type))
        b.scope.numbers.append(_field(b, type, result))
        _compute(b)
        control.finish(b)
        b.label("last")
    functions.close(b)
    return signature


def _compute(b: Builder) -> None:
    numbers = b.scope.numbers
    for _ in range(b.pick((1, 2, 3))):
        last = numbers[-1]
        match b.pick(range(8)):
            case 0:
                text = f"{b.pick(('udiv', 'urem'))} i64 {last}, %odd"
            case 1:
                text = f"add i64 {last}, {b.value('load i64, ptr %text, align 1')}"
            case 2:
                text = f"select i1 {b.condition()}, i64 {last}, i64 {b.number()}"
            case 3:
                edges = control.fork(b, lambda: None, lambda: None, condition=b.condition())
                text = f"phi i64 [ {last}, {edges[0]} ], [ {b.number()}, {edges[1]} ]"
            case 4:
                text = f"call i64 {_define_step(b)}(i64 {last})"
            case 5:
                text = _field_text(b, control.aggregate(b, _PAIR))
            case _:
                text = f"{b.pick(('mul', 'xor', 'add'))} i64 {last}, {b.number()}"
        numbers.append(b.value(text))
        if b.chance(0.08):
            b.use(numbers.pop())


def _define_step(b: Builder) -> str:
    """A function that is pure, and may say so, or one that shows its argument."""
    name, shows = b.name("@step"), b.signature.observes and b.chance(0.3)
    effects = "memory(inaccessiblemem: readwrite)" if shows else b.pick(("memory(none)", ""))
    lines = ["call void @note(i64 %x)"] * shows + ["%r = mul i64 %x, 3", "ret i64 %r"]
    header = f"{b.pick(('internal', ''))} i64 {name}(i64 %x) nounwind willreturn {effects}"
    b.program.define(header, *lines)
    return name


def _field(b: Builder, type: str, value: str) -> str:
    return b.value(_field_text(b, value)) if type == _PAIR else value


def _field_text(b: Builder, pair: str) -> str:
    return f"extractvalue {_PAIR} {pair}, {b.pick(FIELDS[_PAIR])}"
