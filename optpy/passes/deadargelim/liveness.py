"""Which arguments and results are needed.

All start out dead. One that is only forwarded (passed to a local function, or returned, perhaps
inside an aggregate) depends on the argument or result that receives it. Any other use makes it
live, together with all that depends on it. So a value that only circulates among calls stays dead.
An aggressive run forwards values through computations too (see `computations.py`).

Parsing a body is what costs time. So a scan of the unparsed text settles most values, forwarded
ones included. The users of an argument and the calls of a function are parsed, each from its own
line, only if a value still seems dead after that.
"""

from __future__ import annotations

from collections.abc import Iterable

from optpy.analysis.globals import named_symbols
from optpy.ir import (
    VOID,
    Argument,
    CallBase,
    ConstantAggregate,
    ConstantExpr,
    ExtractValue,
    Function,
    InsertValue,
    Instruction,
    Return,
    User,
    Value,
)
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.use_scan import scan_result_users, scan_users, users_by_line
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.passes.deadargelim.scan import LivenessScan
from optpy.passes.deadargelim.slots import (
    EVERY_FIELD,
    SOME_FIELD,
    Dependencies,
    Result,
    Slot,
    returned_field,
    whole_result,
)
from optpy.transforms.direct_calls import (
    FindUsers,
    Obstacle,
    direct_calls,
    header_obstacle,
    result_obstacle,
    signature_obstacle,
)
from optpy.transforms.results import narrowed_type, result_types

UNWRITABLE = Obstacle("the syntax of the output cannot express the change")


def user_finder(context: Context) -> FindUsers:
    """A remark shows an instruction, which takes its whole function."""
    return Value.users if context.wants_remarks or context.wants_missed else users_by_line


class Liveness(Dependencies):
    """`changeable` lists the functions that may have a dead argument or result, in module order."""

    def __init__(self, functions: list[Function], context: Context) -> None:
        super().__init__()
        self.changeable: list[Function] = []
        self.users = user_finder(context)
        self._context = context
        self._obstacles: dict[Function, Obstacle | None] = {}
        self._fixed_results: dict[Function, Obstacle] = {}
        self._unsurveyed: list[Instruction] = []
        self._seen: set[Instruction] = set()
        self._computations = None
        if is_aggressive(context):
            # This brings in the analysis of calls, which a plain run does without.
            from optpy.passes.deadargelim.computations import Computations

            self._computations = Computations(context)
        self._operand_indices: dict[CallBase, dict[Value, list[int]]] = {}
        self._returned: dict[Function, set[Value]] = {}
        self._candidates = {f: None for f in functions if header_obstacle(f) is None}
        # Remarks come in the order in which bodies were opened, so with them nothing is put off.
        self._puts_off_parsing = self.users is users_by_line
        # An aggressive run also erases the dead computations on an aggregate whose fields are live.
        self._scans_fields = self._puts_off_parsing and self._computations is None
        self.scan = LivenessScan(self, self._candidates, self._computations, self._puts_off_parsing)
        self._undecided: list[Argument] = []
        for function in self._candidates:
            self._survey_own_uses(function)
        for argument in self._undecided:
            self._survey_uses(argument, argument)
        for function in self._candidates:
            if context.wants_missed or self._may_have_dead_values(function):
                self._survey_callers(function)

    def obstacle(self, function: Function) -> Obstacle | None:
        """Why the function's type must stay as it is."""
        if function not in self._obstacles:
            named = self._context.module_analysis(named_symbols)
            self._obstacles[function] = signature_obstacle(function, named, self.users)
        return self._obstacles[function]

    def remember_addresses(self, values: Iterable[Value]) -> None:
        """These operands may be deleted, but `obstacle` must describe the original module."""
        pending = list(values)
        while pending:
            value = pending.pop()
            if isinstance(value, Function):
                self._obstacles.setdefault(value, Obstacle("its address was taken"))
            elif isinstance(value, (ConstantAggregate, ConstantExpr)):
                pending += value.operands

    def result_obstacle(self, function: Function) -> Obstacle | None:
        """Why a changeable function's return type must stay as it is."""
        for argument in function.arguments:
            if "returned" in argument.attributes and argument in self.live:
                return Obstacle("it promises to return its live argument ", argument)
        return self._fixed_results.get(function)

    def dead_computations(self) -> set[Value]:
        return {each for each in self._seen - self.live.keys() if not isinstance(each, InsertValue)}

    def _may_have_dead_values(self, function: Function) -> bool:
        live, type = self.live, function.return_type
        fields = range(len(result_types(type)))
        # Even with every field live, `{ i32 }` becomes `i32` and a struct loses its name.
        if type.is_aggregate and not (self._scans_fields and narrowed_type(type, fields) is type):
            return True
        if not all(Result(function, field) in live for field in fields):
            return True
        return not all(argument in live for argument in function.arguments)

    def _survey_own_uses(self, function: Function) -> None:
        if function.return_type.is_aggregate:
            for field in range(len(result_types(function.return_type))):
                self.depend(Result(function, field), Result(function, EVERY_FIELD))
                self.depend(Result(function, SOME_FIELD), Result(function, field))
        may_scan = not self._context.wants_missed  # Such a remark shows the user.
        is_variadic, parameters = function.function_type.is_vararg, function.attributes
        for index, argument in enumerate(function.arguments):
            attributes = parameters.parameter(index)
            if "returned" in attributes:
                # The code generator may rely on the promise, so `ret poison` will not do.
                self.depend(whole_result(function), argument)
            if LIVE_ON_CALL in attributes.strings:
                self.mark_live(argument, Obstacle(f"it is marked {LIVE_ON_CALL}"))
            elif is_variadic:
                self.mark_live(argument, Obstacle("the variadic arguments are found by its place"))
            elif may_scan and self.scan.finds_live(argument, scan_users(argument)):
                continue
            elif self._puts_off_parsing:
                self._undecided.append(argument)
            else:
                self._survey_uses(argument, argument)
        type, result = function.return_type, Result(function, 0)
        if type.is_aggregate:
            if self._scans_fields:
                self.scan.scan_fields(function)
        elif may_scan and type is not VOID and result not in self.live:
            self.scan.finds_live(result, scan_result_users(function))

    def _survey_callers(self, function: Function) -> None:
        obstacle = self.obstacle(function)
        if obstacle is None:
            self._survey_calls(function, direct_calls(function, self.users))
            if not self._may_have_dead_values(function):
                return
            if self._context.may_create("signature", function):
                self.changeable.append(function)
                return
            obstacle = self._obstacles[function] = UNWRITABLE
        cause = Obstacle("it reaches a function whose signature must stay, ", function)
        for argument in function.arguments:
            self.mark_live(argument, cause)
        self.mark_live(whole_result(function), cause)

    def _survey_calls(self, function: Function, calls: list[CallBase]) -> None:
        for call in calls:
            for argument, passed in zip(
                function.arguments, call.attributes.parameters, strict=False
            ):
                if LIVE_ON_CALL in passed.strings:
                    self.mark_live(argument, Obstacle(f"it is marked {LIVE_ON_CALL} by ", call))
        if function.return_type is VOID:
            return
        whole = whole_result(function)
        obstacle = result_obstacle(function, calls)
        sites: list[Function | CallBase] = [function, *calls]
        is_noundef = any("noundef" in site.attributes.result for site in sites)
        if obstacle is None and is_noundef and not result_types(function.return_type):
            obstacle = Obstacle("its users would get poison for an empty result that is noundef")
        if obstacle is not None:
            self._fixed_results[function] = obstacle
            self.mark_live(whole, obstacle)
        for call in calls:
            for user in () if whole in self.live else call.users():
                if whole in self.live:
                    return
                if isinstance(user, ExtractValue):
                    self._survey_uses(Result(function, user.indices[0]), user)
                else:
                    self._survey_use(whole, call, user)
                    self._survey_instructions()

    def _survey_uses(self, slot: Slot, value: Value) -> None:
        """Make `slot` live if `value` is needed."""
        for user in () if slot in self.live else self.users(value):
            if slot in self.live:
                break
            self._survey_use(slot, value, user)
        self._survey_instructions()

    def _survey_use(self, slot: Slot, value: Value, user: User) -> None:
        if isinstance(user, CallBase):
            self._survey_passing(slot, value, user)
        elif isinstance(user, Return):
            self._survey_returning(slot, user, SOME_FIELD)
        elif isinstance(user, InsertValue):
            self._depend_on_instruction(slot, user)
            if self._is_returned(user):
                is_field = user.operands[InsertValue.AGGREGATE] is not value
                self._survey_returning(slot, user, user.indices[0] if is_field else SOME_FIELD)
        else:
            self._survey_operand(slot, user)

    def _survey_operand(self, slot: Slot, user: User) -> None:
        if self._computations is not None and self._computations.includes(user):
            self._depend_on_instruction(slot, user)
        else:
            self.mark_live(slot, Obstacle("it is used by ", user))

    def _survey_instructions(self) -> None:
        while self._unsurveyed:
            value = self._unsurveyed.pop()
            for user in value.users():
                if not isinstance(value, InsertValue):
                    if value not in self.live:
                        self._survey_use(value, value, user)
                elif isinstance(user, InsertValue) and user.operands[1] is not value:
                    # A `ret` at the end of the chain is handled for each inserted value apart,
                    # so that the value depends only on its own field of the result.
                    self._depend_on_instruction(value, user)
                elif not isinstance(user, Return):
                    self._survey_use(value, value, user)

    def _survey_passing(self, slot: Slot, value: Value, call: CallBase) -> None:
        callee = call.operands[-1]
        if callee not in self._candidates or call.called_function is None:
            self._survey_operand(slot, call)
            return
        parameters = callee.arguments
        if value not in self._operand_indices.get(call, ()):
            indices = self._operand_indices[call] = {}
            for index, operand in enumerate(call.operands):
                indices.setdefault(operand, []).append(index)
        # A call that is a computation needs its arguments only if it is needed itself.
        is_computation = self._computations is not None and self._computations.includes(call)
        if is_computation:
            self._survey_later(call)
        for index in self._operand_indices[call][value]:
            if index < len(parameters):
                self.depend(slot, parameters[index], call, call if is_computation else None)
            else:  # A variadic argument, or an input of a bundle.
                self._survey_operand(slot, call)

    def _survey_returning(self, slot: Slot, step: Instruction, field: int) -> None:
        function = step.function
        assert function is not None
        if function not in self._candidates:
            self.mark_live(slot, Obstacle("it is returned by ", function))
        else:
            self.depend(slot, returned_field(function, field), step)

    def _is_returned(self, aggregate: InsertValue) -> bool:
        """Whether it is returned, as it is or after more fields were put into it."""
        function = aggregate.function
        assert function is not None
        if function not in self._returned:
            found = self._returned[function] = set()
            for block in function.blocks:
                value = block.last.value if isinstance(block.last, Return) else None
                while isinstance(value, InsertValue) and value not in found:
                    found.add(value)
                    value = value.operands[InsertValue.AGGREGATE]
        return aggregate in self._returned[function]

    def _depend_on_instruction(self, slot: Slot, instruction: Instruction) -> None:
        self.depend(slot, instruction, instruction)
        self._survey_later(instruction)

    def _survey_later(self, instruction: Instruction) -> None:
        if instruction not in self._seen:
            self._seen.add(instruction)
            self._unsurveyed.append(instruction)
