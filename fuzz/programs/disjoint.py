"""A load between two stores, which misses them for a reason that holds only some of the time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from fuzz.programs import accesses, addresses, control, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import FIXED_ADDRESS, FIXED_ROOM, Index, Pointer
from fuzz.programs.plots import perhaps_nested, perhaps_show

_PREDICATES = ("ne",) * 6 + ("eq", "ult", "ugt", "sgt", "ule", "uge")


def constant_addresses(b: Builder) -> bool:
    if not (b.signature.is_open and b.may_nest):
        return False

    def at(offset: int) -> Pointer:
        start = b.pick((offset, offset, 0, 16))
        # `inttoptr` drops the high bits.
        number = b.pick(("i64 {0}", "i64 {0}", "i128 {1}"))
        number = number.format(FIXED_ADDRESS + start, FIXED_ADDRESS + start + (1 << 64))
        page = Pointer("", FIXED_ROOM, origins=frozenset(["page"]), may_be_stack=False)
        pointer = b.add(page.moved(b.value(f"inttoptr {number} to ptr", "%p"), [start]))
        return addresses.shifted(b, pointer, offset - start) if offset != start else pointer

    first = b.pick((8, 8, 11, 12))
    pair = [at(first), at(first + b.pick((-8, -4, -2, -1, 0, 1, 2, 4, 8)))]
    if b.chance(0.5):
        offset = FIXED_ADDRESS + pair[0].back
        pair[0] = pair[0]._replace(name=f"inttoptr (i64 {offset} to ptr)")
    _store_load_store(b, pair, (1, 2, 4, 8))
    return True


def known_index(b: Builder) -> bool:
    """`p[i]` and `p[k]` or `p[j]`, where something may be known of `i`."""
    if not b.may_nest:
        return False
    base = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 32)
    base = base or objects.stack_object(b, 32)

    def story() -> None:
        stride, index, condition = b.pick((2, 4, 4)), _small_index(b), ""
        number = b.pick((0, 0, 0, 0, 1))
        other: Pointer | None = addresses.shifted(b, base, number * stride)
        match b.pick(range(8)):
            case 0:
                bits = b.pick((1, 1, 2))
                values = tuple(value | bits for value in index.values)
                index = Index(b.value(f"or i64 {index.name}, {bits}", "%i"), 64, values)
            case 1:
                index = _with_range(b, index)
                index = addresses.derived_index(b, index) if b.chance(0.5) else index
            case 2:
                # It is not zero, but its product with the stride is.
                huge = b.value(f"or i64 {b.value(f'shl i64 {index.name}, 62')}, {1 << 62}")
                wrapped = b.value(f"getelementptr i32, ptr {base.name}, i64 {huge}", "%p")
                _store_load_store(b, [base, base._replace(name=wrapped)], (4,))
                return
            case 3 | 4:
                second = _small_index(b)
                other = addresses.indexed(b, base, second, stride)
                predicate = b.pick(("ne", "ne", "ult", "sgt", "eq", "ule", "sge"))
                condition = b.value(f"icmp {predicate} i64 {index.name}, {second.name}")
            case _:
                compared = b.pick((number, number, number, 1))
                condition = b.value(f"icmp {b.pick(_PREDICATES)} i64 {index.name}, {compared}")
        element = addresses.indexed(b, base, index, stride)
        if element and other:
            fact = f"call void @llvm.assume(i1 {condition})" * b.chance(0.2)
            sizes = (stride,) * 6 + (1, 2 * stride)
            _store_load_store(b, [element, other], sizes, condition, fact)

    perhaps_nested(b, story)
    perhaps_show(b, base, 0.5)
    return True


def separate_storage(b: Builder) -> bool:
    """Each of two pointers is one of two objects. Where they differ, that is assumed."""
    if not b.may_nest:
        return False
    one, other = objects.stack_object(b), objects.stack_object(b)

    def story() -> None:
        choices = [b.value(f"trunc i64 {_small_index(b).name} to i1") for _ in range(2)]
        texts = [f"select i1 {each}, ptr {one.name}, ptr {other.name}" for each in choices]
        pair = [b.add(one.either(other, b.value(text, "%p"))) for text in texts]
        bundle = f'[ "separate_storage"(ptr {pair[0].name}, ptr {pair[1].name}) ]'
        differ = b.value(f"xor i1 {choices[0]}, {choices[1]}")
        _store_load_store(b, pair, (4, 8), differ, f"call void @llvm.assume(i1 true) {bundle}")

    perhaps_nested(b, story)
    perhaps_show(b, one, 0.5)
    return True


def _small_index(b: Builder) -> Index:
    """From 0 to 3. It often changes with the innermost loop."""
    number = b.pick(b.scope.numbers or ["1"])
    source = b.value(f"lshr i64 {number}, {b.pick(range(8))}")
    if b.scope.indices and b.scope.indices[-1].bits == 64 and b.chance(0.6):
        source = b.value(f"add i64 {source}, {b.scope.indices[-1].name}")
    mask = b.pick((1, 3))
    return Index(b.value(f"and i64 {source}, {mask}", "%i"), 64, tuple(range(mask + 1)))


def _with_range(b: Builder, index: Index) -> Index:
    least = b.pick((0, 1, 1))
    values = tuple(value + least for value in index.values)
    bounds = b.node(f"!{{i64 {least}, i64 {max(values) + 1}}}")
    with b.part():
        cell = b.reserve("alloca i64")
        b.must(f"store i64 {b.fixed_value(f'add i64 {index.name}, {least}')}, ptr {cell}")
        return Index(b.fixed_value(f"load i64, ptr {cell}, !range {bounds}", "%i"), 64, values)


def _store_load_store(
    b: Builder, pair: list[Pointer], sizes: tuple[int, ...], condition: str = "", fact: str = ""
) -> None:
    """Some of the steps, or none, run only if the `condition` holds, and after the line `fact`."""
    written, read = b.random.sample(pair, 2)
    size, type = b.pick(sizes), f"i{8 * b.pick(sizes)}"

    def load() -> None:
        value = b.value(f"load {type}, ptr {read.name}, align 1")
        b.use(value if type == "i64" else b.value(f"zext {type} {value} to i64"))

    def run(steps: list[Callable[[], object]], fact: str = "") -> None:
        if fact:
            b.must(fact)
        for step in steps:
            perhaps_nested(b, step, 0.07)

    store = partial(accesses.store_constant, b, written, size)

    def store_and_show() -> None:
        store()
        perhaps_show(b, written, 0.7)

    steps: list[Callable[[], object]] = [store, load, store_and_show]
    if not condition:
        run(steps)
        return
    start, end = b.pick(((0, 3),) * 5 + ((0, 0), (3, 3), (0, 1), (1, 2), (0, 2), (1, 3)))
    run(steps[:start])
    control.maybe(b, partial(run, steps[start:end], fact), condition)
    run(steps[end:])
