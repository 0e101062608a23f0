"""Several statements about one object, in an order that tempts a pass to remove too much."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from fuzz.programs import accesses, addresses, calls, control, objects
from fuzz.programs.accesses import load_byte, store_constant
from fuzz.programs.builder import Builder
from fuzz.programs.model import Pointer


def overwrite(b: Builder) -> bool:
    """Two stores to one place. What lies between, or around them, may make the first matter."""
    size = b.pick((2, 4, 8))
    pointer = accesses.target(b, size, writes=True)
    if pointer is None or not b.may_nest:
        return False

    def hazard() -> None:
        b.scope.recent += [pointer] * 3
        ways = (calls.throw, calls.throw, calls.call_function, calls.call_world)
        way = b.pick((*ways, control.leave_early, accesses.store, accesses.load))
        if b.chance(0.3) or way(b) is False:
            b.statements(1, 2)

    perhaps_nested(b, lambda: store_constant(b, pointer, size), 0.15)
    perhaps_nested(b, hazard, 0.5)
    perhaps_nested(b, lambda: store_constant(b, pointer, b.pick((size, size, size, 1))), 0.2)
    perhaps_show(b, pointer)
    return True


def initialize_by_call(b: Builder) -> bool:
    """A store, and a call that overwrites it, but may first unwind or read it another way."""
    pointer = accesses.target(b, 8, writes=True, reads=True)
    if pointer is None:
        return False
    if pointer.fits_slot and b.chance(0.4):
        objects.escape(b, pointer)
    store_constant(b, pointer, b.pick((2, 4, 8)))
    way, signature = b.pick(range(3)), b.signature
    if way == 0 and signature.is_open:
        b.do(f"call void @peek_then_set(ptr {pointer.name})")
    elif way == 1 and (signature.may_throw or signature.observes):
        text = f"void @throw_or_set(ptr {pointer.name}, i1 {b.condition()})"
        with b.part():
            calls.call_or_invoke(b, text, "", True, [])
    else:
        source = accesses.target(b, 4, writes=False, reads=True)
        # It may be the same address, but not by way of the parameter that is initialized.
        b.do(f"call void @set_from(ptr {pointer.name}, ptr {(source or pointer).name})")
    perhaps_show(b, pointer)
    return True


def near_twins(b: Builder) -> bool:
    """Two addresses that are the same for some value of an index, and perhaps not for all."""
    base = objects.stack_object(b, 48)
    middle = addresses.shifted(b, base, 24)
    first = second = addresses.new_index(b, is_narrow=b.chance(0.6))
    for _ in range(b.pick((1, 1, 2))):
        second = addresses.derived_index(b, second)
    pointers = [addresses.indexed(b, middle, index, 1) for index in (first, second)]
    one, other = pointers
    sample = b.pick(range(len(first.values)))
    distance = first.values[sample] - second.values[sample]
    if one is None or other is None or not -other.back <= distance < other.room:
        return True
    pair = [one, addresses.shifted(b, other, distance)]
    store_constant(b, pair.pop(b.pick((0, 1))), 1)
    if b.chance(0.3):
        load_byte(b, addresses.place(b, pair[0], 1))
    store_constant(b, pair[0], 1)
    perhaps_show(b, base, 0.9)
    return True


def late_escape(b: Builder) -> bool:
    """A new object is written, escapes, and is read from afar, in any order."""
    if not b.signature.is_open or not b.may_nest:
        return False
    pointer = objects.escaping_object(b)

    def read_from_afar() -> None:
        if b.chance(0.5):
            calls.call_world(b)
        else:
            objects.recover(b)
            b.use(b.value(f"load i64, ptr {b.scope.pointers[-1].name}"))

    def story() -> None:
        steps: list[Callable[[], object]] = [lambda: store_constant(b, pointer, 4), read_from_afar]
        steps += [lambda: store_constant(b, pointer, 4)] * b.chance(0.7)
        steps.insert(b.pick(range(len(steps) + 1)), lambda: objects.escape(b, pointer))
        for step in steps:
            perhaps_nested(b, step, 0.12)

    perhaps_nested(b, story, 0.5)
    return True


def walk(b: Builder) -> bool:
    """A loop that writes and reads neighbouring elements, and a last write after it."""
    is_new = b.chance(0.6)
    base = objects.stack_object(b, 32) if is_new else b.pointer(lambda each: each.room >= 32)
    if base is None or not (base.may_read and base.may_write and b.may_nest):
        return False
    stride = b.pick((1, 4))
    start = addresses.shifted(b, base, 8)
    cells: list[Pointer] = []
    elsewhere = b.pointer(
        lambda each: each.may_read and each.may_write and each.is_apart_from(base)
    )

    def body() -> None:
        phi, (entering, returning) = b.placeholder(), b.loop_edges
        cell = addresses.indexed(b, start, b.scope.indices[-1], stride)
        assert cell is not None
        cells.extend([cell, cell, addresses.shifted(b, cell, b.pick((-stride, -stride, stride)))])
        if elsewhere is not None and b.chance(0.4):
            trailing = cell.either(elsewhere, b.name("%p"))
            sources = f"[ {elsewhere.name}, {entering} ], [ {cell.name}, {returning} ]"
            phi.append(f"  {trailing.name} = phi ptr {sources}")
            cells[:2] = [trailing]
            outer, inner = b.random.sample(cells, 2)
            store_constant(b, outer, 1)
            load_byte(b, inner)
            store_constant(b, outer, 1)
        for _ in range(b.pick((2, 3, 4))):
            perhaps_nested(b, partial(b.pick(_BYTE_ACCESSES), b, b.pick(cells)), 0.2)

    control.loop(b, body)
    if cells[-1] in b.scope.pointers and b.chance(0.5):
        store_constant(b, b.pick(cells), 1)
    perhaps_show(b, base, 0.4)
    return True


def phi_of_phi(b: Builder) -> bool:
    """A pointer that a loop carries is written under two names, one merged from the other."""
    if not b.may_nest:
        return False
    base = b.pointer(lambda each: each.may_write and each.room >= 32) or objects.stack_object(b, 32)

    def body() -> None:
        phi, (entering, returning) = b.placeholder(), b.loop_edges
        names = [base.moved(b.name("%p"), [0, 8, 16])]
        for _ in range(b.pick((1, 1, 2))):
            control.rejoin(b, names[-1])
            names.append(b.scope.pointers[-1])
        for pointer in b.random.sample(names, 2):
            store_constant(b, pointer, b.pick((1, 4, 8)))
        stepped = b.value(f"getelementptr i8, ptr {b.pick(names).name}, i64 8", "%p")
        sources = f"[ {base.name}, {entering} ], [ {stepped}, {returning} ]"
        phi.append(f"  {names[0].name} = phi ptr {sources}")

    control.loop(b, body)
    perhaps_show(b, base, 0.6)
    return True


def scoped_iterations(b: Builder) -> bool:
    """A load that misses a store of its own iteration, and meets that of the one before."""
    if not b.may_nest:
        return False
    base = objects.stack_object(b, 16)
    domain = b.node("distinct !{!self}")
    scopes = b.node(f"!{{{b.node(f'distinct !{{!self, {domain}}}')}}}")

    def body() -> None:
        is_even = b.value(f"icmp ne i64 {b.scope.indices[-1].name}, 1")
        upper = b.value(f"getelementptr i8, ptr {base.name}, i64 8")
        other = b.value(f"select i1 {is_even}, ptr {upper}, ptr {base.name}")
        store = f"store i64 {b.number()}, ptr {base.name}, !alias.scope {scopes}"
        with b.part():
            b.must(f"call void @llvm.experimental.noalias.scope.decl(metadata {scopes})")
            control.maybe(b, lambda: b.must(store), is_even)
            b.use(b.value(f"load i64, ptr {other}, !noalias {scopes}"))

    control.loop(b, body)
    if b.chance(0.5):
        store_constant(b, base, 8)
    return True


def perhaps_show(b: Builder, pointer: Pointer, probability: float = 0.3) -> None:
    if pointer.may_read and b.chance(probability):
        accesses.look(b, pointer)


_BYTE_ACCESSES: tuple[Callable[..., None], ...] = (load_byte, store_constant)
_WRAPPERS: tuple[Callable[..., bool], ...] = (control.loop, control.maybe)


def perhaps_nested(b: Builder, step: Callable[[], object], probability: float = 0.3) -> None:
    if not (b.chance(probability) and b.pick(_WRAPPERS)(b, step)):
        step()
