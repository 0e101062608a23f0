"""Callees and globals of which no attribute says what a pass can find out from the whole module."""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs import accesses, addresses, calls, coverings, functions, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import Parameter, Pointer, Signature
from fuzz.programs.observers import FILLER
from fuzz.programs.plots import perhaps_nested, perhaps_show

_LINKAGES = ("internal", "internal", "internal", "", "", "linkonce_odr")


def filled_by_callee(b: Builder, pointer: Pointer | None = None) -> bool:
    """An object is written and handed to a function that overwrites it, unless it looks first."""
    has_escaped = pointer is None and b.signature.is_open and b.chance(0.3)
    if pointer is None:
        if not b.may_nest:
            return False
        pointer = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 16)
        if has_escaped:
            pointer = objects.escaping_object(b)
            b.do(f"store ptr {pointer.name}, ptr @slot")
        elif pointer is None or b.chance(0.5):
            pointer = objects.stack_object(b, 16)
        coverings.write_range(b, pointer, *b.pick(((0, 4), (0, 8), (0, 16), (8, 16))))
    callee = _define_filler(b, pointer, has_escaped)

    def call() -> None:
        b.scope.recent += [pointer] * 5
        calls.call(b, callee)

    perhaps_nested(b, call, 0.1)
    if b.chance(0.3):
        coverings.write_range(b, pointer, 0, 16)
    perhaps_show(b, pointer, 0.7)
    return True


def _define_filler(outer: Builder, passed: Pointer, has_escaped: bool) -> Signature:
    """Its second pointer is often the first again."""
    caller, signature = outer.signature, Signature(outer.name(FILLER))
    b = Builder(outer.program, signature, 1 if caller.name.startswith(FILLER) else 3)
    signature.is_open = has_escaped or (caller.is_open and b.chance(0.5))
    signature.observes = signature.is_open or (caller.observes and b.chance(0.7))
    signature.may_throw = caller.may_throw and b.chance(0.6)
    signature.may_stop = caller.may_stop and signature.is_open and b.chance(0.4)
    signature.linkage = "weak" if signature.is_open and b.chance(0.2) else b.pick(_LINKAGES)
    may_escape = signature.is_open and passed.may_escape and b.chance(0.5)
    own, other = (
        Pointer(name, 16, may_be_stack=False, may_escape=may_escape) for name in ("%arg0", "%arg1")
    )
    first = Parameter(own.name, pointer=own)
    if signature.observes and b.chance(0.1):
        first.attributes, first.is_marked, signature.attributes = calls.MARK, True, " noinline"
    elif b.chance(0.08):
        first.attributes, first.kind = "byval([16 x i8]) align 8 ", "byval"
        own = first.pointer = own._replace(may_be_stack=True)
    signature.parameters = [first, Parameter("%arg2")]
    b.scope.numbers.append("%arg2")
    if signature.is_open:
        b.scope.pointers += b.program.globals
        b.scope.slots.append("@slot")
    b.label("entry")
    b.add(own)
    if b.chance(0.4):
        signature.parameters.append(Parameter(other.name, pointer=other))
        b.pick((accesses.load, accesses.look, accesses.store))(b, b.add(other))
    if own.fits_slot and b.chance(0.4):
        objects.escape(b, own)
    if b.chance(0.7 if has_escaped else 0.15):
        calls.call_world(b)
    if b.chance(0.3):
        coverings.hazard(b, own)
    if b.chance(0.2):
        filled_by_callee(b, own)
    elif b.chance(0.85):
        coverings.cover(b, own, *b.pick(((0, 16), (0, 16), (0, 8), (4, 16))))
    b.statements(0, 1)
    functions.close(b)
    return signature


def global_fields(b: Builder) -> bool:
    """A new global is written here and there. At most a part is read, before or afterwards."""
    if not (b.signature.is_open and b.may_nest):
        return False
    name, parts = b.name("@fields"), b.program.parts
    linkage = b.pick(("internal", "internal", "private", ""))
    parts.append(Part([f"{name} = {linkage} global [32 x i8] zeroinitializer, align 16"]))
    whole = Pointer(name, 32, 0, 16, frozenset([name]), may_be_stack=False)

    def field() -> Pointer:
        varying = b.chance(0.2) and addresses.indexed(b, whole, addresses.new_index(b), 4)
        return varying or addresses.shifted(b, whole, b.pick((0, 0, 2, 4, 8, 8, 16)))

    def write() -> None:
        if b.chance(0.15):
            b.do(f"store volatile i32 {b.pick(range(100))}, ptr {field().name}, align 1")
        elif b.chance(0.25):
            coverings.write_range(b, field(), 0, b.pick((8, 12)))
        else:
            accesses.store(b, field())

    def read() -> None:
        match b.pick(range(7)):
            case 0:
                cell = b.name("@cell")
                parts.append(Part([f"{cell} = internal global ptr {name}"]))
                accesses.look(b, whole._replace(name=b.value(f"load ptr, ptr {cell}", "%p")))
            case 1:
                getter = b.name("@get")
                lines = [f"%r = load i64, ptr {b.pick((name, '%p'))}, align 1", "ret i64 %r"]
                b.program.define(f"internal i64 {getter}(ptr %p)", *lines)
                b.use(b.value(f"call i64 {getter}(ptr {field().name})"))
            case 2:
                accesses.look(b, field())
            case 3:
                b.add(whole)
                b.statements(1, 2)
            case _:
                accesses.load(b, field())

    steps = [write] * b.pick((1, 2, 3)) + [read] * b.pick((0, 1, 1, 2))
    for step in b.random.sample(steps, len(steps)):
        with b.nested():
            perhaps_nested(b, step, 0.15)
    return True
