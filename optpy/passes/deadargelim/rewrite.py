"""Remove the arguments and results that `Liveness` found dead, and unused `...`."""

from __future__ import annotations

from optpy.analysis.globals import named_symbols
from optpy.ir import CallBase, Function, Instruction
from optpy.ir.use_scan import has_debug_users, returns_by_line, users_by_line
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.passapi.remarks import Phrase
from optpy.passes.deadargelim.explain import DeferredRemarks
from optpy.passes.deadargelim.liveness import UNWRITABLE, Liveness, user_finder
from optpy.passes.deadargelim.slots import Result
from optpy.transforms.direct_calls import (
    direct_calls,
    is_va_start,
    signature_obstacle,
    variadic_obstacle,
)
from optpy.transforms.results import result_types
from optpy.transforms.signature import SignatureChange


class Rewriter:
    def __init__(
        self, functions: list[Function], context: Context, remarks: DeferredRemarks
    ) -> None:
        self._context = context
        self._remarks = remarks
        self._find_users = user_finder(context)
        self._function_positions = {function: index for index, function in enumerate(functions)}
        self._call_positions: dict[Instruction, int] = {}
        self._formerly_variadic: set[Function] = set()

    def drop_unused_variadic(self, function: Function) -> bool:
        if not function.has_local_linkage or not function.function_type.is_vararg:
            return False
        is_by_line = self._find_users is users_by_line
        if is_by_line and any(map(is_va_start, function.referenced_globals())):
            return False  # Only a remark needs the call itself, and so the body.
        context, remarks = self._context, self._remarks
        calls, named = (
            direct_calls(function, self._find_users),
            context.module_analysis(named_symbols),
        )
        obstacle = signature_obstacle(function, named, self._find_users)
        obstacle = obstacle or variadic_obstacle(function, calls)
        if obstacle is None and not context.may_create("signature", function):
            obstacle = UNWRITABLE
        if obstacle is not None:
            remarks.missed("VariadicKept", function, "keeping `...`: ", *filter(None, obstacle))
            return False
        remarks.passed("VariadicRemoved", function, "removing `...`")
        context.count("Number of unused variadic lists removed")
        change = SignatureChange(function, drop_variadic=True)
        for call in calls:
            change.update_call(call)
        change.update_function()
        self._formerly_variadic.add(function)
        return True

    def drop_dead_values(self, function: Function, liveness: Liveness) -> bool:
        live = liveness.live
        fields = range(len(result_types(function.return_type)))
        results = None
        if liveness.result_obstacle(function) is None:
            results = [field for field in fields if Result(function, field) in live]
        arguments = [argument for argument in function.arguments if argument in live]
        change = SignatureChange(function, arguments, results)
        change.renumbers_parameters = is_aggressive(self._context)
        if change.is_empty:
            return False
        lost = [] if results is None else sorted({*fields}.difference(results))
        self._report(change, lost)
        calls = direct_calls(function, self._find_users)
        # The order decides the names of new instructions, and whether a call that is passed to
        # another of these calls still has that use when it is updated, and so keeps its name.
        users = {user for call in calls if call.name for user in call.users()}
        if (change.changes_result and change.results) or not users.isdisjoint(calls):
            calls = self._calls_in_llvm_order(function)
        for call in calls:
            # opt builds a new call, and names it only if something refers to it.
            if call.name and not call.is_used and not has_debug_users(call):
                call.name = ""
            liveness.remember_addresses(call.arguments)
            change.update_call(call)
        if change.changes_result:
            for each in returns_by_line(function):
                liveness.remember_addresses(each.operands)
        change.update_function()
        return True

    def _report(self, change: SignatureChange, lost_fields: list[int]) -> None:
        context, function = self._context, change.function
        context.count("Number of unread args removed", len(change.dropped))
        context.count("Number of unused return values removed", len(lost_fields))
        if context.wants_remarks:
            for argument in change.dropped:
                name = Phrase("ArgName", argument.name)
                index = Phrase("ArgIndex", str(argument.index))
                words = ("eliminating argument ", name, "(", index, ")")
                context.remark("ArgumentRemoved", function, *words)
            for field in lost_fields:
                context.remark("ReturnValueRemoved", function, "removing return value ", str(field))

    def _calls_in_llvm_order(self, function: Function) -> list[CallBase]:
        """The order of LLVM's use list, which decides the suffixes of `oldret` and `newret`.

        The list has the latest use first. It is reversed when the parser meets the
        definition, for the calls above it, and again when `...` is removed.
        """
        by_caller: dict[Function, list[CallBase]] = {}
        for call in direct_calls(function):
            assert call.function is not None
            by_caller.setdefault(call.function, []).append(call)
        positions = self._function_positions
        for caller, calls in by_caller.items():
            if len(calls) > 1:
                if calls[0] not in self._call_positions:
                    numbered = enumerate(caller.instructions())
                    self._call_positions.update({each: index for index, each in numbered})
                is_above = positions[caller] < positions[function]
                backwards = is_above == (function in self._formerly_variadic)
                calls.sort(key=self._call_positions.__getitem__, reverse=backwards)
        return [call for calls in by_caller.values() for call in calls]
