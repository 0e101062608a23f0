"""Count the blocks that a program runs, and print the total when it exits."""

import optpy
from optpy import ir


@optpy.module_pass("count-blocks")
def run(module: ir.Module, context: optpy.Context) -> bool:
    total = module.add(ir.GlobalVariable("blocks", ir.I64, ir.zero(ir.I64), linkage="internal"))
    functions = [each for each in module.functions if "naked" not in each.attributes.function]
    for block in (b for f in functions for b in f.blocks if b.terminator.opcode != "catchswitch"):
        ir.Builder.at_start(block).atomicrmw("add", total, ir.ConstantInt(ir.I64, 1), "monotonic")
    report = module.add(ir.Function("report_blocks", ir.FunctionType(ir.VOID), linkage="internal"))
    builder = ir.Builder(report.add_block())
    printf = builder.declare_function("printf", ir.FunctionType(ir.I32, [ir.PTR], is_vararg=True))
    builder.call(printf, [builder.c_string("%llu blocks\n"), builder.load(ir.I64, total)])
    builder.ret()
    builder.append_destructor(report)
    return True
