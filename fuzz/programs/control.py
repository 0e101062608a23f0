"""Branches, loops, and the ways out of a function. Every loop counts its iterations, and ends."""

from __future__ import annotations

from collections.abc import Callable

from fuzz.programs import accesses
from fuzz.programs.addresses import element
from fuzz.programs.builder import Builder
from fuzz.programs.model import FIELDS, Index, Pointer


def branch(b: Builder) -> bool:
    if not b.may_nest:
        return False
    arms = [b.name("arm") for _ in range(b.pick((1, 2, 2, 3)))]
    join, start = b.name("join"), b.name("start")
    if len(arms) == 3:
        cases = f"i64 0, label %{arms[1]} i64 1, label %{arms[2]}"
        jump = f"switch i64 {b.value(f'urem i64 {b.number()}, 3')}, label %{arms[0]} [ {cases} ]"
    else:
        jump = f"br i1 {b.condition()}, label %{arms[0]}, label %{[*arms, join][1]}"
    common = b.pointer(lambda each: each.may_write) if b.chance(0.4) else None
    ends = [(start, b.pointer(), b.number())] if len(arms) == 1 else []
    with b.part(is_wrapper=True):
        b.edge(start)
        b.must(jump)
        for arm in arms:
            b.label(arm)
            with b.nested():
                b.statements(0 if common else 1, 3)
                if common and b.chance(0.8):
                    accesses.store(b, common)
                ends.append((arm, b.pointer(), b.number()))
            b.edge(arm)
            b.must(f"br label %{join}")
        b.label(join)
        _merge(b, ends)
    return True


def maybe(b: Builder, body: Callable[[], object], condition: str = "") -> bool:
    arm, join = b.name("arm"), b.name("join")
    condition = condition or b.condition()
    with b.part(is_wrapper=True), b.nested():
        b.must(f"br i1 {condition}, label %{arm}, label %{join}")
        b.label(arm)
        body()
        b.must(f"br label %{join}")
        b.label(join)
    return True


def fork(b: Builder, *bodies: Callable[[], object], condition: str = "") -> list[str]:
    """Run one of two bodies. Returns the blocks in which they end, for a `phi`."""
    arms, join = (b.name("arm"), b.name("arm")), b.name("join")
    condition = condition or b.condition()
    with b.part(is_wrapper=True):
        b.must(f"br i1 {condition}, label %{arms[0]}, label %{arms[1]}")
        for arm, body in zip(arms, bodies, strict=True):
            b.label(arm)
            with b.nested():
                body()
            b.edge(arm)
            b.must(f"br label %{join}")
        b.label(join)
    return [f"%<{arm}>" for arm in arms]


def known_value(b: Builder) -> bool:
    """Compare memory with a value, and store that value on one side."""
    pointer = b.pointer(lambda each: each.may_read and each.may_write)
    if pointer is None or not b.may_nest:
        return False
    name, value = pointer.name, b.pick((0, 0, 1, -86))
    found = b.value(f"load i8, ptr {name}")
    b.statements(0, 1)
    test = b.value(f"icmp {b.pick(('eq', 'eq', 'ne'))} i8 {found}, {value}")
    arm, join = b.name("arm"), b.name("join")
    with b.part(is_wrapper=True):
        b.must(
            f"br i1 {test}, " + ", ".join(f"label %{to}" for to in b.random.sample([arm, join], 2))
        )
        b.label(arm)
        with b.nested():
            b.statements(0, 1)
            b.do(f"store i8 {value}, ptr {name}")
        b.must(f"br label %{join}")
        b.label(join)
    return True


def loop(b: Builder, body: Callable[[], object] | None = None) -> bool:
    """The test is at the end, in the middle or at the start. The last values live on."""
    if not b.may_nest:
        return False
    iterations, carried = b.pick((2, 2, 3)), b.pointer() if b.chance(0.5) else None
    start, head, latch, after, broken = map(b.name, ("start", "head", "latch", "after", "broken"))
    counter, following, walker, stepped = map(b.name, ("%i", "%i", "%p", "%p"))
    has_breaks = b.chance(0.25)
    outer, b.scope = b.scope, b.scope.copy()
    with b.part(is_wrapper=True):
        b.edge(start)
        b.must(f"br label %{head}")
        b.label(head)
        b.must(f"{counter} = phi i64 [ 0, %<{start}> ], [ {following}, %<{latch}> ]")
        b.scope.indices.append(Index(counter, 64, tuple(range(iterations))))
        b.scope.numbers.append(counter)
        b.scope.exits = [broken] if has_breaks else []
        phi = b.placeholder()
        b.loop_edges = f"%<{start}>", f"%<{latch}>"
        stride = b.pick((0, 0, 4, 8))
        if carried is not None:
            stride *= carried.room >= stride * iterations
            view = carried.moved(walker, [stride * step for step in range(iterations)])
            if not stride:  # It may come to point at anything that allows as much.
                view = view._replace(back=0, room=min(view.room, 8), tag="", may_be_stack=True)
                view = view._replace(origins=view.origins | {"*"}, is_private=False)
            b.add(view)
        if body is None:
            _loop_body(b)
        else:
            body()
        test = f"icmp ult i64 {counter}, {iterations - 1}"
        staying = b.scope.copy()
        tests_early = b.chance(0.4)
        if tests_early:
            b.must(f"br i1 {b.fixed_value(test)}, label %{latch}, label %{after}")
            b.label(latch)
            if body is None or b.chance(0.3):
                _loop_body(b)
        if carried is not None:
            if stride:
                b.do(f"{stepped} = getelementptr inbounds i8, ptr {walker}, i64 {stride}")
            else:
                stepped = (b.pointer(lambda each: _may_follow(each, view)) or view).name
            phi.append(
                f"  {walker} = phi ptr [ {carried.name}, %<{start}> ], [ {stepped}, %<{latch}> ]"
            )
        b.must(f"{following} = add {b.pick(('', 'nuw nsw '))}i64 {counter}, 1")
        b.edge(latch)
        if tests_early:
            b.must(f"br label %{head}")
        else:
            b.must(f"br i1 {b.fixed_value(test)}, label %{head}, label %{after}")
        b.label(after)
        if has_breaks:
            b.must(f"br label %{broken}")
            b.label(broken)
    staying.exits = outer.exits
    b.scope = outer if has_breaks else staying
    return True


def irreducible_loop(b: Builder) -> bool:
    """A cycle of two halves, which can be entered at either."""
    if not b.may_nest:
        return False
    start, after, halves = b.name("start"), b.name("after"), (b.name("half"), b.name("half"))
    condition = b.condition()
    with b.part(is_wrapper=True):
        b.edge(start)
        b.must(f"br i1 {condition}, label %{halves[0]}, label %{halves[1]}")
        for half, other in (halves, halves[::-1]):
            b.label(half)
            b.must(f"%{half}.i = phi i64 [ 0, %<{start}> ], [ %{other}.next, %<{other}> ]")
            with b.nested():
                b.scope.indices.append(Index(f"%{half}.i", 64, (0, 1, 2, 3)))
                _loop_body(b)
            b.must(f"%{half}.next = add i64 %{half}.i, 1")
            b.edge(half)
            more = b.fixed_value(f"icmp ult i64 %{half}.i, 3")
            b.must(f"br i1 {more}, label %{other}, label %{after}")
        b.label(after)
    return True


def leave_early(b: Builder) -> bool:
    ways = ["break"] * 3 * len(b.scope.exits)
    ways += ["return"] * b.may_return + ["stop"] * b.signature.may_stop
    if not ways:
        return False
    way, out, on = b.pick(ways), b.name("out"), b.name("on")
    condition = b.condition(is_rare=True)
    with b.part():
        b.must(f"br i1 {condition}, label %{out}, label %{on}")
        b.label(out)
        with b.nested():
            if b.may_nest:
                b.statements(0, 2)
            if way == "break":
                b.must(f"br label %{b.scope.exits[-1]}")
            elif way == "stop":
                b.must("call void @stop()")
                b.must("unreachable")
            else:
                finish(b)
        b.label(on)
    return True


def rejoin(b: Builder, pointer: Pointer | None = None) -> Pointer | bool:
    """A `phi` or `select` that has the same pointer on both sides."""
    pointer = pointer or b.pointer()
    if pointer is None:
        return False
    name, condition = pointer.name, b.condition()
    if b.chance(0.25):
        text = f"select i1 {condition}, ptr {name}, ptr {name}"
        return b.add(pointer._replace(name=b.value(text, "%p")))
    start, arm, join = map(b.name, ("start", "arm", "join"))
    with b.part():
        b.edge(start)
        b.must(f"br i1 {condition}, label %{arm}, label %{join}")
        b.label(arm)
        b.must(f"br label %{join}")
        b.label(join)
        joined = b.fixed_value(f"phi ptr [ {name}, %<{start}> ], [ {name}, %{arm} ]", "%p")
    return b.add(pointer._replace(name=joined))


def finish(b: Builder) -> None:
    type = b.signature.result
    if type == "void":
        b.must("ret void")
    elif type in FIELDS:
        b.must(f"ret {type} {aggregate(b, type)}")
    else:
        b.must(f"ret {type} {b.result or b.number()}")


def aggregate(b: Builder, type: str) -> str:
    ready = [name for name, its_type in b.scope.aggregates if its_type == type]
    value = b.pick(ready) if ready and b.chance(0.8) else "zeroinitializer"
    for path in FIELDS[type]:
        if b.chance(0.85 if value == "zeroinitializer" or not ready else 0.3):
            value = b.value(f"insertvalue {type} {value}, i64 {b.number()}, {path}")
    return value


def _loop_body(b: Builder) -> None:
    varying = element(b) if b.chance(0.6) else None
    b.statements(0 if varying else 1, 3)
    if isinstance(varying, Pointer) and varying.may_write and b.chance(0.7):
        accesses.store(b, varying)


def _may_follow(candidate: Pointer, view: Pointer) -> bool:
    """Whether `view`, which was settled before the loop's body, holds for `candidate` too."""
    if candidate.origins - view.origins and not candidate.may_escape:
        return False
    return candidate._replace(origins=view.origins).can_stand_for(view)


def _merge(b: Builder, ends: list[tuple[str, Pointer | None, str]]) -> None:
    def phi(type: str, values: list[str]) -> str:
        pairs = [f"[ {value}, %<{end[0]}> ]" for value, end in zip(values, ends, strict=True)]
        return b.value(f"phi {type} {', '.join(pairs)}", "%p" if type == "ptr" else "%v")

    pointers = [pointer for _, pointer, _ in ends if pointer is not None]
    if len(pointers) == len(ends) and b.chance(0.5):
        name, merged = phi("ptr", [pointer.name for pointer in pointers]), pointers[0]
        for pointer in pointers:
            merged = merged.either(pointer, name)
        b.add(merged)
    if b.chance(0.3):
        b.scope.numbers.append(phi("i64", [number for _, _, number in ends]))
