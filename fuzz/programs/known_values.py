"""Writes of what memory holds already, or holds on most paths."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from fuzz.programs import accesses, addresses, control, objects
from fuzz.programs.builder import Builder
from fuzz.programs.coverings import hazard, write_range
from fuzz.programs.model import Index, Pointer
from fuzz.programs.plots import perhaps_nested, perhaps_show


def stored_on_each_path(b: Builder) -> bool:
    """Each arm stores or loads a value, and their `phi` is stored after the join."""
    size = b.pick((1, 4, 8))
    pointer = accesses.target(b, size, writes=True, reads=True)
    if pointer is None or not b.may_nest:
        return False
    type, common = f"i{8 * size}", str(b.pick((0, 1, 77))) * b.chance(0.4)
    ends: list[tuple[Pointer, str]] = []

    def arm() -> None:
        place = addresses.place(b, pointer, size) if b.chance(0.25) else pointer
        if not common and b.chance(0.4):
            value = b.value(f"load {type}, ptr {place.name}, align 1")
        else:
            value = common or str(b.pick(range(100)))
            if b.chance(0.9):
                _store(b, place, type, value)
        ends.append((place, value))
        _interlude(b, place)

    def phi(type: str, values: list[str]) -> str:
        pairs = (f"[ {value}, {edge} ]" for value, edge in zip(values, edges, strict=True))
        return b.value(f"phi {type} {', '.join(pairs)}")

    edges = control.fork(b, arm, arm)
    places, values = [place for place, _ in ends], [value for _, value in ends]
    if all(map(str.isdigit, values)) and b.chance(0.3):
        values.reverse()
    value = common or phi(type, values)
    merged = b.chance(0.3) and phi("ptr", [place.name for place in places])
    _store_again(b, places[0].either(places[1], merged) if merged else pointer, type, value)
    return True


def tested_on_one_path(b: Builder) -> bool:
    """One side of a test stores the value that the other side may have found there."""
    size = b.pick((1, 4))
    pointer = accesses.target(b, size, writes=True, reads=True)
    if pointer is None or not b.may_nest:
        return False
    type, value = f"i{8 * size}", str(b.pick((0, 1)))
    small = b.value(f"urem i64 {b.pick(b.scope.numbers or ['1'])}, 3")
    _store(b, pointer, type, b.value(f"trunc i64 {small} to {type}"))
    found = b.value(f"load {type}, ptr {pointer.name}, align 1")
    _interlude(b, pointer)
    sides: list[Callable[[], object]] = [lambda: None, partial(_store, b, pointer, type, value)]
    if b.chance(0.25):
        _switch(b, f"{type} {found}", value, sides[1])
    else:
        predicate = b.pick(("eq", "eq", "eq", "ne", "ne", "ule", "uge"))
        test = b.value(f"icmp {predicate} {type} {found}, {value}")
        if b.chance(0.4):
            other = b.condition()
            logic = (f"and i1 {test}, {other}", f"or i1 {other}, {test}", f"xor i1 {test}, true")
            test = b.value(b.pick((*logic, f"select i1 {other}, i1 {test}, i1 false")))
        is_swapped = (predicate == "ne") != b.chance(0.15)
        control.fork(b, *sides[:: -1 if is_swapped else 1], condition=test)
    _store_again(b, pointer, type, value)
    return True


def carried_round_loop(b: Builder) -> bool:
    """A loop stores its `phi`, which is what the last iteration left, at this or another place."""
    base = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 8)
    if base is None or not b.may_nest:
        return False

    def body() -> None:
        phi, (entering, returning) = b.placeholder(), b.loop_edges
        moving = addresses.indexed(b, base, b.scope.indices[-1], 1) if b.chance(0.3) else None
        carried = b.name("%v")
        following = b.value(f"add i8 {carried}, {b.pick((0, 1, 1, 3))}")
        phi.append(f"  {carried} = phi i8 [ 9, {entering} ], [ {following}, {returning} ]")
        steps = [b.pick((carried, carried, "9")), b.pick((following, following, following, "9"))]
        for value in steps[:: b.pick((1, 1, 1, -1))]:
            _store(b, moving or base, "i8", value)
            accesses.look(b, base)
        _interlude(b, base)

    _store(b, base, "i8", "9")
    accesses.look(b, base)
    control.loop(b, body)
    return True


def last_index_after_loop(b: Builder) -> bool:
    """The first value of an element is stored again, at an index that a loop has left behind."""
    if not b.may_nest:
        return False
    base = b.signature.observes and b.chance(0.6) and objects.zeroed_object(b, 32)
    if not base:
        base = objects.stack_object(b, 32)
        b.do(f"call void @llvm.memset(ptr {base.name}, i8 0, i64 {base.room}, i1 false)")
    stride, counters = b.pick((1, 4)), list[Index]()

    def body() -> None:
        counter, step = b.scope.indices[-1], b.pick((1, 1, 4))
        counters.append(counter)
        ahead = b.value(f"add nsw i64 {counter.name}, {step}", "%i")
        index = Index(ahead, 64, tuple(value + step for value in counter.values))
        accesses.store_constant(b, addresses.indexed(b, base, index, stride) or base)

    control.loop(b, body)
    if counters[0] in b.scope.indices:
        _store(b, addresses.indexed(b, base, counters[0], stride) or base, "i8", "0")
    accesses.look(b, base)
    return True


def inside_fill(b: Builder) -> bool:
    """Bytes of a wider constant are stored again: in order or not, within it or over its edge."""
    base = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 16)
    if base is None or not b.may_nest:
        return False
    if b.chance(0.15):
        with b.part():
            # The padding is undefined until the second store.
            b.must(f"store {{ i8, i32 }} zeroinitializer, ptr {base.name}, align 1")
            padding = b.fixed_value(f"getelementptr i8, ptr {base.name}, i64 1")
            b.must(f"store i24 0, ptr {padding}, align 1")
        accesses.look(b, base)
        return True
    width = b.pick((4, 8, 8, 12))
    data = b.random.randbytes(16) if b.chance(0.6) else bytes([b.pick((0, 1, 90))]) * 16
    if len(set(data)) == 1 and b.chance(0.7):
        b.do(f"call void @llvm.memset(ptr {base.name}, i8 {data[0]}, i64 {width}, i1 false)")
    elif b.chance(0.4):
        halves = (f"i16 {_number(data[at : at + 2])}" for at in range(0, width, 2))
        _store(b, base, f"<{width // 2} x i16>", f"<{', '.join(halves)}>")
    else:
        _store(b, base, f"i{8 * width}", _number(data[:width]))
    size = b.pick((1, 2, 2, 4))
    start = b.pick(range(width - size + 1 + 2 * b.chance(0.3)))
    piece = data[start + b.chance(0.1) :][:size][:: -1 if b.chance(0.2) else 1]
    _store_again(b, addresses.shifted(b, base, start), f"i{8 * size}", _number(piece), base)
    return True


def write_back(b: Builder) -> bool:
    """A loaded value is stored nearby, perhaps over a part of its source, and then put back."""
    base = b.pointer(lambda p: p.may_read and p.may_write and p.room >= 32 and p.align >= 8)
    if base is None or not b.may_nest:
        return False
    size = b.pick((2, 4, 8))
    stride, type = b.pick((size, size, size // 2)), f"i{8 * size}"
    other = addresses.indexed(b, base, addresses.new_index(b), stride)
    if other is None:
        return False
    source, target = b.random.sample([base, other], 2)
    write_range(b, base, 0, 32)
    b.do(f"store i64 {b.random.getrandbits(63)}, ptr {base.name}")
    value = b.value(f"load {type}, ptr {source.name}, align {min(source.align, size)}")
    for pointer in (target, source):
        line = f"store {type} {value}, ptr {pointer.name}, align {min(pointer.align, size)}"
        perhaps_nested(b, partial(b.do, line), 0.1)
        _interlude(b, base)
    accesses.look(b, base)
    return True


def zero_after_branch(b: Builder) -> bool:
    """Branches lie between `malloc` and its `memset`, and one of them may write the memory."""
    if not (b.signature.observes and b.may_nest):
        return False
    size = b.pick((8, 16, 32))
    with b.part():
        name = b.fixed_value(f"call ptr @malloc(i64 {size})", "%m")
        pointer = objects.new_pointer(b, name, size)._replace(may_be_stack=False)

        def arm() -> None:
            if b.chance(0.2):
                with b.part():
                    b.must(
                        b.pick((f"store i64 9, ptr {name}", f"call void @fill(ptr {name}, i64 8)"))
                    )
                    b.do(f"call void @show(ptr {name}, i64 8)")
            b.statements(0, 1)

        if b.chance(0.7) or not control.loop(b, arm):
            control.fork(b, arm, arm)
        byte = b.pick((0, 0, 0, 0, 1))
        b.must(f"call void @llvm.memset(ptr {name}, i8 {byte}, i64 {size}, i1 false)")
    perhaps_show(b, b.add(pointer), 0.9)
    return True


def _switch(b: Builder, tested: str, value: str, store: Callable[[], object]) -> None:
    """The case of `value` skips the store, and another case or the default may do so too."""
    arm, join, type = b.name("arm"), b.name("join"), tested.split()[0]
    default, other = (b.pick((arm, arm, join)) for _ in range(2))
    cases = [f"{type} {value}, label %{join}", f"{type} 2, label %{other}"]
    with b.part(is_wrapper=True):
        b.must(f"switch {tested}, label %{default} [ {' '.join(b.random.sample(cases, 2))} ]")
        b.label(arm)
        store()
        b.must(f"br label %{join}")
        b.label(join)


def _store(b: Builder, pointer: Pointer, type: str, value: str) -> None:
    b.do(f"store {type} {value}, ptr {pointer.name}, align 1")


def _store_again(
    b: Builder, pointer: Pointer, type: str, value: str, whole: Pointer | None = None
) -> None:
    """Readers on both sides keep this store, and those before it, from being simply dead."""
    accesses.look(b, whole or pointer)
    _interlude(b, pointer)
    perhaps_nested(b, partial(_store, b, pointer, type, value), 0.15)
    accesses.look(b, whole or pointer)


def _interlude(b: Builder, pointer: Pointer) -> None:
    if b.chance(0.2):
        perhaps_nested(b, partial(hazard, b, pointer))


def _number(data: bytes) -> str:
    return str(int.from_bytes(data, "little", signed=True))
