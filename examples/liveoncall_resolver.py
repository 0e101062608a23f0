"""Run liveoncall.ll under a stand-in for a runtime that resolves calls on first use.

The module is optimized with the methods' bodies in view. Then, as such a runtime would, we send
each call to a resolver in place of the method. The resolver picks the method by the receiver's
class, which it can do only if the call still passes the receiver, filled in.
"""

import ctypes
from pathlib import Path

import llvmlite.binding as llvm

import optpy

SQUARE, TRIANGLE = 1001, 1002
CORNERS = {SQUARE: 4, TRIANGLE: 3}


def make_resolver(method):
    def resolve(*arguments):
        if not arguments:
            print(f"{method.name}: no receiver")
            return -1
        class_word = arguments[0][0]
        print(f"{method.name}: receiver of class {class_word}")
        return CORNERS.get(class_word, -1)

    parameters = [ctypes.POINTER(ctypes.c_int64)] * len(method.arguments)
    return ctypes.CFUNCTYPE(ctypes.c_int32, *parameters)(resolve)


def main():
    module = optpy.load(Path(__file__).with_name("liveoncall.ll"))
    optpy.run(module, "deadargelim,dse")

    resolvers = []  # They must outlive the compiled code.
    for name in ("corners", "corners_unmarked"):
        method = module.get_function(name)
        method.delete_body()
        method.is_dso_local = False
        resolvers.append(make_resolver(method))
        llvm.add_symbol(name, ctypes.cast(resolvers[-1], ctypes.c_void_p).value)

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    with llvm.create_mcjit_compiler(llvm.parse_assembly(str(module)), machine) as engine:
        engine.finalize_object()
        signature = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int64)
        for name in ("marked", "unmarked"):
            caller = signature(engine.get_function_address(name))
            print(f"{name}(TRIANGLE) = {caller(TRIANGLE)}")


if __name__ == "__main__":
    main()
