"""Change the signature of a function, and of every call to it.

    define internal i32 @f(i32 %a, i32 %b)           define internal void @f(i32 %b)
    %r = call i32 @f(i32 1, i32 2)             =>    call void @f(i32 2)

The function and its calls are edited in place, so whatever refers to them still does.
`change_signature` first checks that the change is legal. `SignatureChange` is the edit alone, for
a pass that has proved legality for several functions together.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from optpy.analysis.globals import remembered_named_symbols
from optpy.errors import IRError
from optpy.ir import (
    VOID,
    Argument,
    Attributes,
    AttributeSet,
    CallBase,
    ConstantInt,
    DINode,
    ExtractValue,
    Function,
    FunctionType,
    MDTuple,
    Metadata,
    Poison,
    Return,
    Symbol,
    Type,
    Value,
)
from optpy.ir.attributes import LIVE_ON_CALL, NO_ATTRIBUTES
from optpy.ir.use_scan import has_debug_users, replace_by_line, returns_by_line
from optpy.transforms.direct_calls import (
    direct_calls,
    result_obstacle,
    signature_obstacle,
    variadic_obstacle,
)
from optpy.transforms.results import narrow_return, narrowed_type, result_types, widening_result

# Any other attachment of a call may describe its old arguments or result, and is dropped.
# Without the loop attachments, the loop around the call would stop being parallel.
_LOOP_METADATA = ("llvm.access.group", "llvm.loop", "llvm.mem.parallel_loop_access")
_PRESERVED_METADATA = ("dbg", "prof", *_LOOP_METADATA)
# These string attributes refer to parameters by position.
_POSITIONAL_STRINGS = ("modular-format", "vector-function-abi-variant")
_PRESERVED_RESULT_ATTRIBUTES = ("inreg", "noext")


class NewArgument:
    """A parameter to add. `value` is what calls pass: a constant, or a function of the call."""

    __slots__ = ("name", "type", "value")

    def __init__(
        self, type: Type, value: Value | Callable[[CallBase], Value], name: str = ""
    ) -> None:
        self.type = type
        self.value = value
        self.name = name


def change_signature(
    function: Function,
    arguments: Sequence[Argument | NewArgument] | None = None,
    *,
    results: Sequence[int] | None = None,
    drop_variadic: bool = False,
) -> None:
    """Drop, reorder or add arguments of a local function, or narrow its result, calls included.

    `arguments` is the new list. `results` lists the fields of a struct or array result to keep;
    any other result is field 0, and `[]` makes the function `void`. `drop_variadic` removes the
    `...`. What is left out stays as it is.

    Raises `IRError`, before any edit, if the change could alter the program's behaviour.
    """
    _check_request(function, arguments or (), results or ())
    change = SignatureChange(function, arguments, results, drop_variadic)
    if change.is_empty:
        return
    obstacle = signature_obstacle(function, remembered_named_symbols(function))
    calls = direct_calls(function)
    if obstacle is None and change.drops_variadic:
        obstacle = variadic_obstacle(function, calls)
    if obstacle is None and change.changes_result:
        obstacle = result_obstacle(function, calls)
    if obstacle is not None:
        raise _refusal(function, str(obstacle))
    _check_dropped_values(change, calls)
    added = [change.added_values(call) for call in calls]
    # A callback may have added a use of a dropped argument or result.
    _check_dropped_values(change, calls)
    removed = {*change.dropped, *(calls if change.changes_result else ())}
    for value in (value for values in added for value in values if value in removed):
        raise _refusal(function, f"a new argument still needs {value.reference()}")
    for call, values in zip(calls, added, strict=True):
        change.update_call(call, values)
    change.update_function()


class SignatureChange:
    """Update every call, then the function. Uses of what is dropped become `poison`."""

    def __init__(
        self,
        function: Function,
        arguments: Sequence[Argument | NewArgument] | None = None,
        results: Sequence[int] | None = None,
        drop_variadic: bool = False,
    ) -> None:
        self.function = function
        self.arguments = function.arguments if arguments is None else tuple(arguments)
        kept = set(self.arguments)
        self.dropped = [argument for argument in function.arguments if argument not in kept]
        self.results = results or ()
        old = self._old_type = function.function_type
        self._new_type = FunctionType(
            old.return_type if results is None else narrowed_type(old.return_type, results),
            [argument.type for argument in self.arguments],
            old.is_vararg and not drop_variadic,
        )
        self.changes_arguments = self.arguments != function.arguments
        self.changes_result = self._new_type.return_type is not old.return_type
        self.drops_variadic = old.is_vararg and drop_variadic
        # Keep `allocsize` and `!callback` with new numbers. opt drops them.
        self.renumbers_parameters = False
        self._new_index = {
            each.index: new for new, each in enumerate(self.arguments) if isinstance(each, Argument)
        }

    @property
    def is_empty(self) -> bool:
        return not (self.changes_arguments or self.changes_result or self.drops_variadic)

    def added_values(self, call: CallBase) -> list[Value]:
        """What this call passes for each `NewArgument`."""
        values = []
        for new in self.arguments:
            if isinstance(new, NewArgument):
                value = new.value if isinstance(new.value, Value) else new.value(call)
                if not isinstance(value, Value) or value.type is not new.type:
                    raise _refusal(self.function, f"`{value!r}` is not of type {new.type}")
                values.append(value)
        return values

    def update_call(self, call: CallBase, added: Sequence[Value] = ()) -> None:
        for kind in [kind for kind in call.metadata if kind not in _PRESERVED_METADATA]:
            call.set_metadata(kind, None)
        if call.flags:
            call.flags = ()
        if not self.changes_result or not (call.is_used or has_debug_users(call)):
            self._retarget(call, added)
        elif self.results:
            with widening_result(call, self.results):
                self._retarget(call, added)
        else:
            call.replace_all_uses_with(Poison(call.type))
            self._retarget(call, added)

    def update_function(self) -> None:
        function, new_type = self.function, self._new_type
        for argument in self.dropped:
            replace_by_line(argument, Poison(argument.type))
        listed = [new.type if isinstance(new, NewArgument) else new for new in self.arguments]
        function.set_signature(new_type.return_type, listed, new_type.is_vararg)
        for argument, given in zip(function.arguments, self.arguments, strict=True):
            if isinstance(given, NewArgument):
                argument.name = given.name
        function.attributes = self._patched(function.attributes)
        if self.changes_arguments and (callbacks := function.get_metadata("callback")):
            function.set_metadata("callback", self._renumbered_callbacks(callbacks))
        if self.changes_result:
            # A result that stays in part needs new instructions, and so the whole body.
            lasts = [b.last for b in function.blocks] if self.results else returns_by_line(function)
            for last in lasts:
                if isinstance(last, Return):
                    narrow_return(last, new_type.return_type, self.results)
        if self.changes_arguments or self.changes_result:
            _mark_nocall(function)

    def _retarget(self, call: CallBase, added: Sequence[Value]) -> None:
        passed, before, extra = call.arguments, call.attributes, iter(added)
        indices = [given.index if isinstance(given, Argument) else None for given in self.arguments]
        if self._new_type.is_vararg:
            indices += range(len(self._old_type.parameters), len(passed))
        values = [next(extra) if index is None else passed[index] for index in indices]
        moved = [NO_ATTRIBUTES if index is None else before.parameter(index) for index in indices]
        attributes = Attributes(before.function, before.result, tuple(moved))
        call.retarget(self._new_type, values, self._patched(attributes))

    def _patched(self, attributes: Attributes) -> Attributes:
        """Drop the attributes that name a parameter by position, or describe the old result."""
        function, result, parameters = attributes
        if self.changes_arguments or self.changes_result:
            sizes, function = function.get("allocsize"), function.without("allocsize")
            if self.renumbers_parameters and not self.changes_result and isinstance(sizes, tuple):
                new = [self._new_index[index] for index in sizes if index in self._new_index]
                if len(new) == len(sizes):
                    function = function.adding("allocsize", tuple(new))
        for name in _POSITIONAL_STRINGS:
            if name in function.strings:
                function = function.without_string(name)
        if self.changes_result:
            parameters = tuple([parameter.without("returned") for parameter in parameters])
            if result and self._new_type.return_type is VOID:
                preserved = [name for name in _PRESERVED_RESULT_ATTRIBUTES if name in result]
                result = AttributeSet(preserved, result.strings)
        return Attributes(function, result, parameters)

    def _renumbered_callbacks(self, callbacks: Metadata) -> MDTuple | None:
        """Each is `!{callee, arguments..., i1 is_variadic}`, and -1 is an unknown argument.

        LLVM's verifier does not check that shape, so one of any other is dropped.
        """
        kept = []
        for callback in _elements(callbacks) if self.renumbers_parameters else ():
            numbers = [each for each in _elements(callback) if isinstance(each, ConstantInt)]
            new = [
                ConstantInt(old.type, self._new_index.get(old.value, -1)) for old in numbers[:-1]
            ]
            if new and new[0].value >= 0 and len(numbers) == len(_elements(callback)):
                kept.append(MDTuple([*new, numbers[-1]]))
        return MDTuple(kept) if kept else None


def _elements(node: Metadata) -> Sequence[Metadata]:
    return node.operands if isinstance(node, MDTuple) else ()


def _mark_nocall(function: Function) -> None:
    """A debugger must not call the function, since the source prototype does not describe it."""
    subprogram = function.get_metadata("dbg")
    if isinstance(subprogram, DINode) and isinstance(old := subprogram.get("type"), DINode):
        # A new node, since other functions share the old one. LLVM prints `types` last.
        fields = {name: value for name, value in old.fields.items() if name != "types"}
        fields.update(cc=Symbol("DW_CC_nocall"), types=old.get("types"))
        subprogram.set("type", DINode(old.kind, fields))


def _check_request(
    function: Function, arguments: Sequence[Argument | NewArgument], results: Sequence[int]
) -> None:
    old = [given for given in arguments if not isinstance(given, NewArgument)]
    own = set(function.arguments)
    for argument in old:
        if argument not in own:
            raise _refusal(function, f"`{argument!r}` is not one of its arguments")
    if len(set(old)) < len(old):
        raise _refusal(function, "an argument is listed twice")
    count = len(result_types(function.return_type))
    if list(results) != sorted({index for index in results if 0 <= index < count}):
        raise _refusal(function, f"results must ascend, and lie below {count}: {list(results)}")


def _check_dropped_values(change: SignatureChange, calls: list[CallBase]) -> None:
    function = change.function
    for argument in change.dropped:
        name = argument.reference()
        if argument.is_used:
            raise _refusal(function, f"{name} is still used")
        if LIVE_ON_CALL in argument.attributes.strings or any(
            call.is_live_on_call(argument.index) for call in calls
        ):
            raise _refusal(function, f"{name} is marked {LIVE_ON_CALL}")
    for index, given in enumerate(change.arguments):
        if index > 1 and isinstance(given, Argument) and "sret" in given.attributes:
            raise _refusal(function, "an sret argument must be the first or the second")
    kept = set(change.results)
    if change.changes_result and len(kept) < len(result_types(function.return_type)):
        for user in (user for call in calls for user in call.users()):
            if not isinstance(user, ExtractValue) or user.indices[0] not in kept:
                raise _refusal(function, f"its result is still used by `{repr(user).strip()}`")


def _refusal(function: Function, reason: str) -> IRError:
    return IRError(f"cannot change the signature of {function.reference()}: {reason}")
