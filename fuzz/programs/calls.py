"""Statements that call the program's own functions, and the world outside it."""

from __future__ import annotations

from fuzz.programs.accesses import look
from fuzz.programs.addresses import place
from fuzz.programs.builder import Builder
from fuzz.programs.model import EXCLUSIVE, FIELDS, Parameter, Pointer, Signature
from fuzz.programs.objects import escape, initialize, new_pointer, stack_object

_PAD = "{ ptr, i32 }"
MARK = '"liveoncall" '


def call_function(b: Builder) -> bool:
    callees = [each for each in b.program.functions if may_call(b.signature, each)]
    unused = [each for each in callees if not each.calls]
    return bool(callees) and call(b, b.pick(unused or callees))


def recurse(b: Builder) -> bool:
    signature = b.signature
    if not signature.recurses or signature.calls >= 2:
        return False
    depth, deeper, on = signature.parameters[0].name, b.name("deeper"), b.name("on")
    with b.part(), b.nested():
        b.must(f"br i1 {b.fixed_value(f'icmp eq i64 {depth}, 0')}, label %{on}, label %{deeper}")
        b.label(deeper)
        call(b, signature, b.fixed_value(f"sub i64 {depth}, 1"))
        b.must(f"br label %{on}")
        b.label(on)
    return True


def may_call(caller: Signature, callee: Signature) -> bool:
    is_watched = any(parameter.is_marked for parameter in callee.parameters)
    return (
        caller.is_open >= callee.is_open
        and caller.observes >= (callee.observes or is_watched)
        and caller.may_stop >= callee.may_stop
        and (
            caller.may_throw or not callee.may_throw or (caller.observes and callee.result != "ptr")
        )
    )


def call(b: Builder, callee: Signature, depth: str = "") -> bool:
    callee.calls += 1
    pointers = _pointer_arguments(b, callee)
    for pointer in pointers.values():
        if pointer.may_write and b.chance(0.5):
            b.do(f"store i32 {b.random.getrandbits(31)}, ptr {pointer.name}")
        if pointer.fits_slot and callee.is_open and b.chance(0.25):
            escape(b, pointer)
    values = [
        pointers[each.name].name if each.pointer else b.number() for each in callee.parameters
    ]
    if callee.recurses:
        values[0] = depth or b.pick(("1", "2"))
    arguments = []
    for parameter, value in zip(callee.parameters, values, strict=True):
        is_readable = parameter.pointer is None or pointers[parameter.name].may_read
        attributes = parameter.attributes.replace(MARK, "")
        if parameter.kind not in ("byval", "sret") and b.chance(0.7):
            attributes = ""
        if b.signature.observes and is_readable and b.chance(0.08):
            attributes += MARK
        arguments.append(f"{parameter.type} {attributes}{value}")
    for _ in range(callee.is_variadic and b.pick((1, 2))):
        arguments.append(f"i64 {MARK * (b.signature.observes and b.chance(0.2))}{b.number()}")
    type = callee.type if callee.is_variadic else callee.result
    text = f"{type} {_address(b, callee)}({', '.join(arguments)})"
    text += " noinline" * (MARK in text)
    if b.signature.is_open and callee.is_open and b.chance(0.15):
        text += f' [ "{b.pick(("deopt", "watch"))}"(i64 {b.number()}) ]'

    def spoiled(*kinds: str) -> list[Pointer]:
        return [pointers[each.name] for each in callee.parameters if each.kind in kinds]

    result = "" if callee.result == "void" else b.name("%r")
    with b.part():
        if _may_be_tail(callee, pointers) and not callee.may_throw and b.chance(0.6):
            b.must(f"{result}{' = ' * bool(result)}tail call {text}")
        else:
            call_or_invoke(b, text, result, callee.may_throw, spoiled("dead_on_return", "sret"))
        for pointer in spoiled("dead_on_return"):
            initialize(b, pointer)
        if callee.is_open:
            b.reset_slots(["@slot"])
    _use_result(b, callee, result, pointers)
    return True


def throw(b: Builder) -> bool:
    signature = b.signature
    if not (signature.may_throw or signature.observes):
        return False
    # What the call is said to touch decides what kind of memory access it is.
    effects = ["memory(none)"] + ["memory(inaccessiblemem: readwrite)"] * 3 * signature.observes
    said = b.pick(effects + ["memory(read)", "memory(readwrite)"] * signature.is_open)
    text = f"void @throw_if(i1 {b.condition(is_rare=True)}) {said}"
    with b.part():
        call_or_invoke(b, text, "", True, [])
    return True


def call_world(b: Builder) -> bool:
    if not b.signature.is_open:
        return False
    slot = b.pick(b.scope.slots)
    calls = ("peek()", "peek()", "poke()", f"peek_through(ptr {slot})", f"resolve(ptr {slot})")
    b.do(f"call void @{b.pick(calls)}")
    return True


def hand_over(b: Builder) -> bool:
    """Let another thread run, and wait until it is done."""
    if not b.signature.is_open:
        return False
    with b.part():
        if b.chance(0.5):
            b.must("store atomic i32 1, ptr @baton release, align 4")
            b.fixed_value("load atomic i32, ptr @baton acquire, align 4")
        else:
            b.must("fence release")
            b.must("store atomic i32 1, ptr @baton monotonic, align 4")
            b.fixed_value("load atomic i32, ptr @baton monotonic, align 4")
            b.must("fence acquire")
    return True


def compute(b: Builder) -> bool:
    b.use(b.value(f"{b.pick(('add', 'xor', 'mul'))} i64 {b.number()}, {b.number()}"))
    return True


def _may_be_tail(callee: Signature, pointers: dict[str, Pointer]) -> bool:
    """Whether the callee stays out of the caller's stack frame."""
    return not callee.is_open and not any(
        pointers[each.name].may_be_stack
        for each in callee.parameters
        if each.pointer and each.kind != "byval"
    )


def _pointer_arguments(b: Builder, callee: Signature) -> dict[str, Pointer]:
    chosen: dict[str, Pointer] = {}
    reserved: list[Pointer] = []
    for parameter in sorted(callee.parameters, key=lambda each: each.kind not in EXCLUSIVE):
        if parameter.pointer is not None:
            pointer = chosen[parameter.name] = _argument(b, parameter, parameter.pointer, reserved)
            if parameter.kind in EXCLUSIVE:
                reserved.append(pointer)
    return chosen


def _argument(b: Builder, parameter: Parameter, view: Pointer, reserved: list[Pointer]) -> Pointer:
    is_exclusive, is_copied = parameter.kind in EXCLUSIVE, parameter.kind == "byval"

    def fits(pointer: Pointer) -> bool:
        if pointer.room < view.room or pointer.align < view.align:
            return False
        if view.tag not in ("", pointer.tag) or not all(map(pointer.is_apart_from, reserved)):
            return False
        if is_exclusive:
            return pointer.is_private and pointer.origins == {pointer.name} and "%a" in pointer.name
        if is_copied:
            return pointer.may_read
        return (
            pointer.may_read >= (view.may_read or parameter.is_marked)
            and pointer.may_write >= view.may_write
            and pointer.may_escape >= view.may_escape
        )

    found = b.pointer(fits) if b.chance(0.85) else None
    if found is not None:
        moved = found if is_exclusive else place(b, found, view.room)
        return moved if fits(moved) else found
    may_escape = view.may_escape and not is_exclusive
    stack_object(b, view.room)
    return b.amend_last(is_private=not may_escape, may_escape=may_escape, tag=view.tag)


def _address(b: Builder, callee: Signature) -> str:
    if b.signature.is_open and callee.cell and b.chance(0.5):
        if callee.virtual_offset is None:
            return b.value(f"load ptr, ptr {callee.cell}")
        table = b.value(f"load ptr, ptr {callee.cell}")
        operands = f'ptr {table}, i32 {callee.virtual_offset}, metadata !"Shape"'
        pair = b.value(f"call {{ ptr, i1 }} @llvm.type.checked.load({operands})")
        return b.value(f"extractvalue {{ ptr, i1 }} {pair}, 0")
    return b.pick([callee.name, *callee.aliases])


def call_or_invoke(
    b: Builder, text: str, result: str, may_throw: bool, spoiled: list[Pointer]
) -> None:
    """`spoiled` are the objects that hold nothing defined if the call unwinds."""
    signature, prefix = b.signature, f"{result} = " if result else ""
    if not may_throw or (signature.may_throw and (not signature.observes or b.chance(0.6))):
        b.must(f"{prefix}call {text}")
        return
    b.has_landing_pad = True
    on, pad = b.name("on"), b.name("pad")
    way = b.pick(("catch", "cleanup", "other")) if signature.may_throw else "catch"
    if way == "catch" and text.startswith("ptr"):
        way = "cleanup"  # A handler would have no pointer to go on with.
    joins = way == "catch"
    direct = f"{result}.direct" if joins and result else result
    b.edge(on)
    b.must(f"{direct + ' = ' if result else ''}invoke {text} to label %{on} unwind label %{pad}")
    b.label(pad)
    clause = {"cleanup": "cleanup", "other": "catch ptr @other_type"}.get(way, "catch ptr null")
    landed = b.fixed_value(f"landingpad {_PAD} {clause}")
    if joins:
        exception = b.fixed_value(f"extractvalue {_PAD} {landed}, 0")
        b.must(f"call void @caught(ptr {exception})")
    for pointer in spoiled:
        initialize(b, pointer)
    if signature.is_open:
        b.reset_slots(["@slot"])
    # Inlining may make a pad run for an exception that it does not catch, so `other` does nothing.
    if b.may_nest and way != "other":
        with b.nested():
            b.may_return, may_return = b.may_return and way != "cleanup", b.may_return
            b.scope.exits = []
            b.statements(0, 2)
            b.may_return = may_return
    b.edge(pad)
    b.must(f"br label %{on}" if joins else f"resume {_PAD} {landed}")
    b.label(on)
    if joins and result:
        type = next((each for each in FIELDS if text.startswith(each)), "i64")
        b.must(f"{result} = phi {type} [ {direct}, %<{on}> ], [ zeroinitializer, %<{pad}> ]")


def _use_result(b: Builder, callee: Signature, name: str, pointers: dict[str, Pointer]) -> None:
    if callee.result == "i64" and b.chance(0.7):
        b.use(name)
    elif callee.result in FIELDS:
        b.scope.aggregates.append((name, callee.result))
        share = b.pick((0, 0.4, 0.6))
        for path in FIELDS[callee.result]:
            if b.chance(share):
                b.use(b.value(f"extractvalue {callee.result} {name}, {path}"))
    elif callee.result == "ptr" and callee.returned is not None:
        b.add(pointers[callee.returned.name]._replace(name=name))
    elif callee.result == "ptr":
        b.add(new_pointer(b, name, 16)._replace(may_be_stack=False, tag=""))
    if callee.result == "ptr" and b.scope.pointers[-1].may_read and b.chance(0.6):
        look(b, b.scope.pointers[-1])
