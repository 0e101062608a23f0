"""Run a Python pass on a function that Numba compiles, and call the result."""

import ctypes

import numba
from llvmlite import binding

import optpy
from optpy import ir


@optpy.module_pass("count-multiplications")
def count_multiplications(module: ir.Module, context: optpy.Context) -> bool:
    total = module.add(ir.GlobalVariable("multiplications", ir.I64, ir.zero(ir.I64)))
    for function in module.functions:
        for instruction in function.instructions():
            if instruction.opcode == "fmul":
                builder = ir.Builder(instruction)
                builder.store(builder.add(builder.load(ir.I64, total), 1), total)
    return True


@numba.cfunc("float64(float64, int64)")
def power(base, exponent):
    result = 1.0
    for _ in range(exponent):
        result *= base
    return result


module = optpy.parse(power.inspect_llvm())
optpy.run(module, "count-multiplications")

# The engine owns the code, so it must live for as long as the function is called.
machine = binding.Target.from_default_triple().create_target_machine(jit=True)
engine = binding.create_mcjit_compiler(optpy.to_llvmlite(module), machine)
engine.finalize_object()
counted_power = type(power.ctypes)(engine.get_function_address(power.native_name))
total = ctypes.c_int64.from_address(engine.get_global_value_address("multiplications"))

print(f"{counted_power(2.0, 10)} after {total.value} multiplications")
