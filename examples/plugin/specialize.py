"""Make a call that passes a constant integer call a copy of its callee that knows the value."""

import optpy
from optpy import ir
from optpy.transforms import can_clone_function, clone_function


@optpy.module_pass("specialize")
def run(module: ir.Module, context: optpy.Context) -> bool:
    clones: dict[tuple[ir.Argument, ir.Value], ir.Function] = {}
    instructions = [each for function in module.functions for each in function.instructions()]
    for call in (each for each in instructions if isinstance(each, ir.CallBase)):
        callee = call.called_function
        if callee is None or not callee.has_exact_definition or not can_clone_function(callee):
            continue
        for argument, value in zip(callee.arguments, call.arguments, strict=False):
            if isinstance(value, ir.ConstantInt) and argument.is_used:
                if (argument, value) not in clones:
                    clone = clones[argument, value] = clone_function(callee)
                    clone.arguments[argument.index].replace_all_uses_with(value)
                    context.count("functions specialized")
                call.callee = clones[argument, value]
                break
    return bool(clones)
