"""Objects that end and start again."""

from __future__ import annotations

from fuzz.programs import accesses, addresses, control, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import Pointer

_SIZE = 32


def renew_in_loop(b: Builder) -> bool:
    """Each iteration reads what the one before wrote, ends the object, and writes a new one."""
    if not b.may_nest:
        return False
    is_heap, stride = b.signature.observes and b.chance(0.4), b.pick((1, 4, 8))

    def cell(base: Pointer, distance: int) -> Pointer:
        start = addresses.shifted(b, base, stride * (1 + distance))
        found = addresses.indexed(b, start, b.scope.indices[-1], stride)
        return found or start

    def body() -> None:
        phi, (entering, returning) = b.placeholder(), b.loop_edges
        old = first._replace(name=b.name("%p")) if is_heap else first
        with b.nested():
            for _ in range(b.pick((1, 1, 2))):
                accesses.load_byte(b, cell(old, b.pick((-1, -1, -1, 0))))
            if is_heap:
                b.do(f"call void @free(ptr {old.name})")
                new = _private(b.fixed_value(f"call ptr @calloc(i64 1, i64 {_SIZE})", "%m"))
                sources = f"[ {first.name}, {entering} ], [ {new.name}, {returning} ]"
                phi.append(f"  {old.name} = phi ptr {sources}")
            else:
                new = first
                b.do(f"call void @llvm.lifetime.end(ptr {first.name})")
                _start(b, first)
            written = cell(new, 0)
            accesses.store_constant(b, written)
            if b.chance(0.7):
                control.maybe(b, lambda: accesses.store_constant(b, written))

    with b.part():
        if is_heap:
            first = _private(b.fixed_value(f"call ptr @calloc(i64 1, i64 {_SIZE})", "%m"))
        else:
            first = _new_slot(b)
            _start(b, first)
        with b.nested():
            control.loop(b, body)
        if not is_heap and b.chance(0.5):
            b.do(f"call void @llvm.lifetime.end(ptr {first.name})")
    return True


def restart_through_select(b: Builder) -> bool:
    """Before LLVM 22, a marker may name an `alloca` by way of other instructions."""
    if not b.may_nest:
        return False
    with b.part(), b.nested():
        one, other, neighbour = _new_slot(b), _new_slot(b), _new_slot(b)
        for slot in (one, other):
            _start(b, slot)
            accesses.look(b, slot)
            b.must(f"call void @llvm.lifetime.end(ptr {slot.name})")
        name = b.fixed_value(f"select i1 {b.condition()}, ptr {one.name}, ptr {other.name}", "%p")
        alive = [one.either(other, name), neighbour]
        b.random.shuffle(alive)
        for slot in alive:
            _start(b, slot)
            accesses.store(b, b.add(slot))
        b.statements(0, 2)
        for slot in alive:
            accesses.look(b, slot)
        for slot in alive:
            b.must(f"call void @llvm.lifetime.end(ptr {slot.name})")
    return True


def _private(name: str) -> Pointer:
    return Pointer(name, _SIZE, origins=frozenset([name]), is_private=True, may_escape=False)


def _new_slot(b: Builder) -> Pointer:
    return _private(b.reserve(f"alloca [{_SIZE} x i8], align 16"))


def _start(b: Builder, slot: Pointer) -> None:
    b.must(f"call void @llvm.lifetime.start(ptr {slot.name})")
    objects.initialize(b, slot)
