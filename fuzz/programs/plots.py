"""Several statements about one object, in an order that tempts a pass to remove too much."""

from __future__ import annotations

from collections.abc import Callable

from fuzz.programs import accesses, addresses, calls, control, objects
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
        ways = (calls.throw, calls.call_function, calls.call_world, control.leave_early)
        if b.chance(0.4) or b.pick((*ways, accesses.store, accesses.load))(b) is False:
            b.statements(1, 2)

    _perhaps_nested(b, lambda: _store(b, pointer, size))
    _perhaps_nested(b, hazard)
    _perhaps_nested(b, lambda: _store(b, pointer, b.pick((size, size, size, 1))))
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
        steps: list[Callable[[], object]] = [lambda: _store(b, pointer, 4), read_from_afar]
        steps += [lambda: _store(b, pointer, 4)] * b.chance(0.7)
        steps.insert(b.pick(range(len(steps) + 1)), lambda: objects.escape(b, pointer))
        for step in steps:
            _perhaps_nested(b, step, 0.12)

    _perhaps_nested(b, story, 0.5)
    return True


def walk(b: Builder) -> bool:
    """A loop that writes and reads the elements of one array, and a last write after it."""
    is_new = b.chance(0.5)
    base = objects.stack_object(b, 32) if is_new else b.pointer(lambda each: each.room >= 24)
    if base is None or not (base.may_read and base.may_write and b.may_nest):
        return False
    written: list[Pointer] = []

    def body() -> None:
        cells = [addresses.element(b, base) for _ in range(2)]
        pointers = [cell for cell in cells if isinstance(cell, Pointer)] + b.scope.pointers[-3:]
        pointers = [each for each in pointers if each.may_read and each.may_write]
        for _ in range(b.pick((2, 3)) if pointers else 0):
            pointer = b.pick(pointers)
            if b.chance(0.6):
                written.append(pointer)
                _store(b, pointer, 1)
            else:
                b.use(b.value(f"zext i8 {b.value(f'load i8, ptr {pointer.name}')} to i64"))

    b.scope.recent += [base] * 3
    control.loop(b, body)
    for pointer in written:
        if pointer in b.scope.pointers and b.chance(0.5):
            _store(b, pointer, 1)
    if b.signature.observes and b.chance(0.5):
        b.do(f"call void @show(ptr {base.name}, i64 {base.room})")
    return True


def _store(b: Builder, pointer: Pointer, size: int) -> None:
    b.do(f"store i{8 * size} {b.random.getrandbits(8 * size - 1)}, ptr {pointer.name}, align 1")


def _perhaps_nested(b: Builder, step: Callable[[], object], probability: float = 0.3) -> None:
    if not (b.chance(probability) and b.pick((control.loop, control.maybe))(b, step)):
        step()
