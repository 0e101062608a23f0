"""Whole functions. The attributes are chosen first, and the body then keeps their promises."""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs import accesses, calls, control, objects
from fuzz.programs.builder import Builder, Program
from fuzz.programs.calls import MARK
from fuzz.programs.model import EXCLUSIVE, FIELDS, Parameter, Pointer, Signature

_RESULTS = ("void", "void", "void", "i64", "i64", "i64", "ptr", "ptr", *FIELDS)
_LINKAGES = ("internal",) * 6 + ("private", "", "", "linkonce_odr")
_KINDS = ("",) * 7 + ("byval", "initializes", "initializes", "noalias", "dead_on_return", "sret")
_PERSONALITY = " personality ptr @__gxx_personality_v0"


def add_function(program: Program, name: str, budget: int) -> None:
    b = Builder(program, Signature(name), budget)
    _choose_signature(b)
    _define(b, budget)
    b.signature.calls = 0
    program.functions.append(b.signature)
    _add_other_ways(b)


def add_relay(program: Program, name: str) -> None:
    """A function that only hands its arguments to the last one, and the result back."""
    callee = program.functions[-1]
    parameters = [Parameter(f"%arg{index}") for index in range(4)]
    result = "void" if callee.result == "ptr" else callee.result
    signature = Signature(name, may_stop=True, result=result, parameters=parameters)
    signature.linkage = "internal"
    b = Builder(program, signature, 0)
    b.scope.numbers += [parameter.name for parameter in parameters]
    b.scope.slots.append("@slot")
    b.label("entry")
    calls.call(b, callee)
    close(b)
    program.functions.append(signature)


def add_main(program: Program, budget: int) -> None:
    parameters = [Parameter("%x"), Parameter("%y")]
    signature = Signature("@main", may_stop=True, result="i64", parameters=parameters)
    _define(Builder(program, signature, budget), budget)


def _choose_signature(b: Builder) -> None:
    signature = b.signature
    signature.is_open = b.chance(0.65)
    signature.observes = signature.is_open or b.chance(0.5)
    signature.may_throw = b.chance(0.6)
    signature.may_stop = signature.is_open and b.chance(0.4)
    signature.recurses = b.chance(0.2)
    signature.is_variadic = b.chance(0.15)
    signature.reads_variadic = signature.is_variadic and signature.is_open and b.chance(0.6)
    signature.result = b.pick(_RESULTS)
    signature.linkage = "weak" if signature.is_open and b.chance(0.1) else b.pick(_LINKAGES)
    access = "readwrite" if signature.is_open else b.pick(("readwrite", "read", "write"))
    parameters = signature.parameters
    for index in range(b.pick((1, 2, 3, 3, 4, 5))):
        is_pointer = b.chance(0.5) and not (signature.recurses and not index)
        parameters.append(Parameter(f"%arg{index}"))
        if is_pointer:
            _make_pointer(b, parameters[-1], access)
        if b.chance(0.25):
            parameters[-1].attributes += "noundef "
        if b.chance(0.12):
            parameters[-1].attributes += MARK
            parameters[-1].is_marked = True
    signature.observes |= any(parameter.is_marked for parameter in parameters)
    _choose_result(b)
    for parameter in parameters:
        view = parameter.pointer
        if view is not None and not view.may_escape and b.chance(0.8):
            is_returned = parameter is signature.returned
            parameter.attributes += (
                f"captures({'ret: address, provenance' if is_returned else 'none'}) "
            )
    if not signature.is_open:
        hidden = ", inaccessiblemem: readwrite" * signature.observes
        signature.attributes = f" memory(argmem: {access}{hidden})"
    # LLVM may inline a marked call, or turn it into a loop, and the runtime would then miss it.
    signature.attributes += " noinline" * any(parameter.is_marked for parameter in parameters)
    signature.attributes += ' "disable-tail-calls"="true"' * signature.recurses
    signature.attributes += " nounwind" * (not signature.may_throw)
    signature.attributes += " willreturn" * (not signature.may_stop and b.chance(0.7))


def _make_pointer(b: Builder, parameter: Parameter, access: str) -> None:
    signature = b.signature
    kind = b.pick(_KINDS)
    if kind == "sret" and (signature.parameters[1:] or signature.result != "void"):
        kind = "noalias"
    if kind in ("initializes", "sret") and access == "read":
        kind = ""
    if access == "readwrite" and not kind and b.chance(0.3):
        access = b.pick(("read", "write"))
        parameter.attributes += f"{access}only "
    room = b.pick((8, 16, 16, 32))
    parameter.kind = kind
    parameter.pointer = Pointer(
        parameter.name,
        room,
        may_be_stack=kind == "byval",
        may_read=access != "write",
        may_write=access != "read",
        may_escape=signature.is_open and b.chance(0.6),
        tag="" if kind == "byval" else b.pick(("", "", "int", "long")),
    )
    parameter.attributes += {
        "": b.pick(("", "", f"nonnull dereferenceable({room}) ")),
        "byval": f"byval([{room} x i8]) align 8 ",
        "sret": f"sret([{room} x i8]) noalias writable dead_on_unwind ",
        "initializes": f"initializes(({_initialized_range(parameter)})) ",
    }.get(kind, f"{kind} ")


def _initialized_range(parameter: Parameter) -> str:
    assert parameter.pointer is not None
    return {8: "0, 4", 16: "0, 16", 32: "8, 16"}[parameter.pointer.room]


def _choose_result(b: Builder) -> None:
    signature = b.signature
    fitting = [
        parameter
        for parameter in signature.parameters
        if parameter.type == signature.result and parameter.kind not in (*EXCLUSIVE, "byval")
    ]
    if fitting and b.chance(0.7 if signature.result == "ptr" else 0.2):
        signature.returned = b.pick(fitting)
        signature.returned.attributes += "returned " * b.chance(0.6)
    elif signature.result == "ptr" and signature.observes:
        signature.result_attributes = "noalias "
    elif signature.result == "ptr":
        signature.result = "i64"
    if signature.result != "void" and b.chance(0.2):
        signature.result_attributes += "noundef "


def _define(b: Builder, budget: int) -> None:
    signature, scope = b.signature, b.scope
    if signature.is_open:
        scope.pointers += b.program.globals
        scope.slots.append("@slot")
    for parameter in signature.parameters:
        if parameter.pointer is None:
            scope.numbers += [parameter.name] * (signature.name == "@main" or b.chance(0.7))
        elif parameter.kind != "initializes" and b.chance(0.85):
            b.add(parameter.pointer)
    b.label("entry")
    _prologue(b)
    for _ in range(b.pick((0, 1, 1, 2))):
        objects.stack_object(b)
    b.statements(budget, budget)
    if signature.name == "@main":
        for callee in b.program.functions[::-1]:
            if not callee.calls and b.chance(0.95):
                calls.call(b, callee)
                accesses.look(b)
    for _ in range(b.pick((0, 1, 2))):
        accesses.look(b)
    close(b)


def close(b: Builder) -> None:
    control.finish(b)
    header = _header(b.signature, b.signature.name) + _PERSONALITY * b.has_landing_pad
    b.program.parts.append(Part([f"{header} {{", *b.body.items, "}"]))


def _prologue(b: Builder) -> None:
    signature = b.signature
    if signature.returned is not None:
        b.result = signature.returned.name
    elif signature.result == "ptr":
        b.result = b.fixed_value("call ptr @calloc(i64 2, i64 8)", "%m")
        fresh = objects.new_pointer(b, b.result, 16)
        b.add(fresh._replace(is_private=True, may_escape=False, may_be_stack=False, tag=""))
    if signature.reads_variadic and b.program.is_x86_64:
        with b.part():
            arguments = b.reserve("alloca [32 x i8], align 16")
            b.must(f"call void @llvm.va_start(ptr {arguments})")
            b.use(b.fixed_value(f"va_arg ptr {arguments}, i64"))
            b.must(f"call void @llvm.va_end(ptr {arguments})")
    owed = [parameter for parameter in signature.parameters if parameter.kind == "initializes"]
    if owed:
        # Until then it may unwind, or read the same bytes through another pointer.
        b.may_return = False
        for statement in (calls.throw, calls.call_world, accesses.look):
            if b.chance(0.5):
                statement(b)
        b.statements(0, 1)
        b.may_return = True
    for parameter in owed:
        start, end = map(int, _initialized_range(parameter).split(","))
        address = b.fixed_value(f"getelementptr i8, ptr {parameter.name}, i64 {start}")
        b.must(f"store i{8 * (end - start)} 66, ptr {address}, align 8")
        assert parameter.pointer is not None
        b.add(parameter.pointer)


def _header(signature: Signature, name: str) -> str:
    parameters = [f"{each.type} {each.attributes}{each.name}" for each in signature.parameters]
    listed = ", ".join(parameters + ["..."] * signature.is_variadic)
    result = signature.result_attributes + signature.result
    return f"define {signature.linkage} {result} {name}({listed}){signature.attributes}"


def _add_other_ways(b: Builder) -> None:
    signature, parts = b.signature, b.program.parts
    name = signature.name
    # The observers see only direct calls, and an unoptimized `musttail` passes only registers.
    if any(each.is_marked or each.kind in ("byval", "sret") for each in signature.parameters):
        return
    if signature.linkage == "weak" or b.chance(0.6):
        return
    match b.pick(range(4)):
        case 0:
            parts.append(Part([f"{name}.alias = internal alias {signature.type}, ptr {name}"]))
            signature.aliases.append(f"{name}.alias")
        case 1 if not signature.is_variadic:
            passed = ", ".join(f"{each.type} {each.name}" for each in signature.parameters)
            call = f"musttail call {signature.result} {name}({passed})"
            is_void = signature.result == "void"
            body = [call, "ret void"] if is_void else [f"%r = {call}", f"ret {signature.result} %r"]
            header = _header(signature, f"{name}.forward")
            parts.append(Part([f"{header} {{", *(f"  {line}" for line in body), "}"]))
            signature.aliases.append(f"{name}.forward")
        case 2:
            signature.cell = f"{name}.cell"
            parts.append(Part([f"{signature.cell} = internal global ptr {name}"]))
        case _:
            signature.cell = "@object"
            signature.virtual_offset = 8 * len(b.program.virtual_functions)
            b.program.virtual_functions.append(name)
