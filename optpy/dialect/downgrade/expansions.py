"""What is written in place of a call of an intrinsic that an older LLVM lacks."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from optpy.dialect.downgrade.calls import Call, Operand


def _three_way_comparison(call: Call) -> None:
    left, right = call.arguments
    flags = [call.add(f"icmp {call.name[0]}{test} {left}, {right.value}") for test in ("gt", "lt")]
    above, below = (call.add(f"zext {left.like('i1')} {flag} to {call.type}") for flag in flags)
    call.finish(f"sub {call.type} {above}, {below}")


def _library_name(call: Call, element: str) -> str:
    """The function of C's library that the code generator would call."""
    triple = call.text.module.triple
    suffix = {"double": "", "float": "f"}.get(element, "l")
    if element == "fp128" and re.match(r"x86|i\d86|powerpc|ppc", triple):
        suffix = "f128"
    name = call.name.partition(".")[0] + suffix
    name = f"__{name}" if name.startswith("exp10") and "-apple-" in triple else name
    if name in call.text.module and call.text.module[name].linkage in ("internal", "private"):
        raise call.refusal(f"would call the module's own @{name}")
    # WinEHPrepare deletes a call in a funclet that does not name its pad.
    if call.text.has_string('"funclet"') and re.search(r"= c\w+pad ", call.function_text()):
        raise call.refusal("has no equal in a function with funclets")
    return f"@{name}"


def _library_call(call: Call) -> None:
    first = call.arguments[0]
    if any(each.element[0] == "i" and each.element != "i32" for each in call.arguments):
        raise call.refusal("has no equal for this type of exponent")
    is_narrow = first.element in ("half", "bfloat")
    type = "float" if is_narrow else first.element
    callee = _library_name(call, type)

    def scalar(*values: str) -> str:
        operands = [Operand(a.element, v) for a, v in zip(call.arguments, values, strict=True)]
        if not is_narrow:
            return call.call(type, callee, *operands)
        operands = [
            each if each.type == "i32" else Operand(type, call.add(f"fpext {each} to {type}"))
            for each in operands
        ]
        return f"fptrunc {type} {call.add(call.call(type, callee, *operands))} to {first.element}"

    if first.type == first.element:
        call.finish(scalar(*(argument.value for argument in call.arguments)))
        return
    vector = "poison"
    for index, lane in enumerate(zip(*map(call.lanes, call.arguments), strict=True)):
        value = f"{first.element} {call.add(scalar(*lane))}"
        vector = call.add(f"insertelement {call.type} {vector}, {value}, i64 {index}")
    call.finish_with(vector)


def _intrinsic(call: Call, name: str, *arguments: Operand) -> Operand:
    """Call an intrinsic that is overloaded as the original is."""
    type, callee = arguments[0].type, f"@llvm.{name}.{call.name.rpartition('.')[2]}"
    return Operand(type, call.add(call.call(type, callee, *arguments)))


def _finish_pair(call: Call, first: Operand, second: Operand) -> None:
    half = call.add(f"insertvalue {call.type} poison, {first}, 0")
    call.finish(f"insertvalue {call.type} {half}, {second}, 1")


def _select(call: Call, condition: str, chosen: Operand, other: str) -> Operand:
    type = chosen.type
    return Operand(
        type, call.add(f"select {chosen.like('i1')} {condition}, {chosen}, {type} {other}")
    )


def _sincos(call: Call) -> None:
    _finish_pair(call, *(_intrinsic(call, name, call.arguments[0]) for name in ("sin", "cos")))


def _modf(call: Call) -> None:
    (x,) = call.arguments
    whole = _intrinsic(call, "trunc", x)
    # The difference would be NaN for an infinity, whose fraction is zero.
    has_fraction = call.add(f"fcmp une {x}, {whole.value}")
    difference = Operand(x.type, call.add(f"fsub {x}, {whole.value}"))
    fraction = _select(call, has_fraction, difference, "zeroinitializer")
    _finish_pair(call, _intrinsic(call, "copysign", fraction, x), whole)


def _minimum_or_maximum_number(call: Call) -> None:
    """Unlike `minnum` and `maxnum`, these order the zeros and ignore a signaling NaN."""
    a, b = call.arguments
    a = _select(call, call.add(f"fcmp ord {a}, zeroinitializer"), a, b.value)
    b = _select(call, call.add(f"fcmp ord {b}, zeroinitializer"), b, a.value)
    is_maximum = call.name.startswith("max")
    ordered = _select(
        call, call.add(f"fcmp {'ogt' if is_maximum else 'olt'} {a}, {b.value}"), a, b.value
    )
    # The sum of two zeros is the greater one.
    if is_maximum:
        zero = call.add(f"fadd {a}, {b.value}")
    else:
        negated = call.add(f"fsub {a.type} {call.add(f'fneg {a}')}, {b.value}")
        zero = call.add(f"fneg {a.type} {negated}")
    are_zero = [call.add(f"fcmp oeq {each}, zeroinitializer") for each in (a, b)]
    both = call.add(f"and {a.like('i1')} {', '.join(are_zero)}")
    call.finish(f"select {a.like('i1')} {both}, {a.type} {zero}, {ordered}")


def _call_helper(call: Call, body: str, suffix: str = "") -> None:
    """Code that needs an `alloca` or a loop gets a function. Its arguments are `%0` and so on."""
    name, parameters = f"@optpy.{call.name}{suffix}", ", ".join(a.type for a in call.arguments)
    while name in call.text.tokens:
        name += "_"
    header = f"define internal {call.type} {name}({parameters}) nounwind"
    call.text.new_functions[name] = f"{header} {{\nentry:{body}}}"
    call.finish(call.call(call.type, name, *call.arguments))


def _frexp(call: Call) -> None:
    type = call.arguments[0].type
    if call.type != f"{{ {type}, i32 }}" or type in ("half", "bfloat"):
        raise call.refusal("has no equal for this type")
    library = call.call(type, _library_name(call, type), Operand(type, "%0"), Operand("ptr", "%p"))
    body = f"""
  %p = alloca i32
  %fraction = {library}
  %exponent = load i32, ptr %p
  %half = insertvalue {call.type} poison, {type} %fraction, 0
  %pair = insertvalue {call.type} %half, i32 %exponent, 1
  ret {call.type} %pair
"""
    _call_helper(call, body)


def _memset_pattern(call: Call) -> None:
    pointer, pattern, count, is_volatile = call.arguments
    # How a wider vector is passed depends on the target features of both functions.
    size = call.text.module.data_layout.alloc_size(call.text.type(pattern.type))
    if pattern.type != pattern.element and size > 16:
        raise call.refusal("has no equal for a vector of more than 16 bytes")
    volatile = "volatile " * (is_volatile.value == "true")
    body = f"""
  br label %test
test:
  %i = phi {count.type} [ 0, %entry ], [ %next, %store ]
  %more = icmp ult {count.type} %i, %2
  br i1 %more, label %store, label %done
store:
  %p = getelementptr {pattern.type}, {pointer.type} %0, {count.type} %i
  store {volatile}{pattern.type} %1, {pointer.type} %p, align 1
  %next = add {count.type} %i, 1
  br label %test
done:
  ret void
"""
    _call_helper(call, body, ".volatile" * bool(volatile))


def _count_trailing_zero_elements(call: Call) -> None:
    vector = call.arguments[0]
    is_set = Operand(vector.like("i1"), call.add(f"icmp ne {vector}, zeroinitializer"))
    lanes = call.lanes(is_set)
    count = str(len(lanes))
    for index, lane in reversed(list(enumerate(lanes))):
        count = _select(call, lane, Operand(call.type, str(index)), count).value
    call.finish_with(count)


def _extract_last_active(call: Call) -> None:
    vector, mask, last = call.arguments
    for lane, is_active in zip(call.lanes(vector), call.lanes(mask), strict=True):
        last = _select(call, is_active, Operand(call.type, lane), last.value)
    call.finish_with(last.value)


def _thread_local_address(call: Call) -> None:
    if "presplitcoroutine" in call.text.tokens and "@llvm.coro.suspend" in call.function_text():
        raise call.refusal("has no equal in a coroutine, which may resume on another thread,")
    call.finish_with(call.arguments[0].value)


def _masked_access(position: int, call: Call) -> None:
    """The alignment was an argument after the pointer, and not its attribute."""
    stated = re.search(r"align (\d+)", call.arguments[position].attributes)
    arguments = list(call.arguments)
    arguments.insert(position + 1, Operand("i32", stated[1] if stated else "1"))
    call.redirect(f"@llvm.{call.name}", *arguments)


def _splice(call: Call) -> None:
    first, second, offset = call.arguments
    count = re.match(r"<(\d+) x ", first.type)
    if not offset.value.isdigit():
        raise call.refusal("has no equal for a variable offset")
    is_right = ".right." in call.name
    if offset.value == "0":
        call.finish_with((second if is_right else first).value)
    elif count and offset.value == count[1]:
        call.finish_with((first if is_right else second).value)
    else:
        family = "experimental." * (call.text.version < 19) + "vector.splice"
        index = Operand("i32", "-" * is_right + offset.value)
        call.redirect(f"@llvm.{family}.{call.name.rpartition('.')[2]}", first, second, index)


def _await_suspend(call: Call) -> None:
    """Call the wrapper, as clang did before it had these intrinsics."""
    awaiter, handle, wrapper = call.arguments
    if not call.name.endswith("handle"):
        call.redirect(wrapper.value, awaiter, handle)
        call.lines[-1] = re.sub(r"\)(?=(?: #\d+)?(?:$|, !| \[))", ") noinline", call.lines[-1])
    elif wrapper.value.startswith("@coro.transfer.target"):
        call.redirect("@llvm.coro.resume", awaiter)
    elif call.is_invoke:
        raise call.refusal("has no equal where it may throw")
    else:
        target = call.add(f"call ptr {wrapper.value}({awaiter}, {handle}) noinline")
        call.redirect("@llvm.coro.resume", Operand("ptr", target))


def retype(older: Callable[[str], str], call: Call) -> None:
    """Call the same intrinsic with other types of the same sizes."""
    arguments = [
        Operand(type, call.add(f"bitcast {each} to {type}")) if type != each.type else each
        for each, type in ((each, older(each.type)) for each in call.arguments)
    ]
    if (type := older(call.type)) == call.type:
        call.redirect(f"@llvm.{call.name}", *arguments)
    else:
        result = call.redirect(f"@llvm.{call.name}", *arguments, type=type)
        call.finish(f"bitcast {type} {result} to {call.type}")


Expansion = Callable[[Call], None]
# Each key is a pattern for the start of a name, up to a dot.
EXPANSIONS: dict[str, Expansion] = {
    "[su]cmp": _three_way_comparison,
    "acos|asin|atan|atan2|cosh|exp10|ldexp|sinh|tan|tanh": _library_call,
    "frexp": _frexp,
    "modf": _modf,
    "sincos": _sincos,
    "maximumnum|minimumnum": _minimum_or_maximum_number,
    "experimental.memset.pattern": _memset_pattern,
    "experimental.cttz.elts": _count_trailing_zero_elements,
    "experimental.vector.extract.last.active": _extract_last_active,
    "vector.splice": _splice,
    "masked.load|masked.gather": partial(_masked_access, 0),
    "masked.store|masked.scatter": partial(_masked_access, 1),
    "threadlocal.address": _thread_local_address,
    "coro.await.suspend": _await_suspend,
    "allow.runtime.check|allow.ubsan.check": lambda call: call.finish_with("true"),
    "fake.use": lambda call: None,
}
