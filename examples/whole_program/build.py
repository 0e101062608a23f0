"""Link three files, make all but `main` internal, strip what is dead, and run what is left."""

import ctypes
from pathlib import Path

import llvmlite.binding as llvm

import optpy

PIPELINE = "internalize<preserve-gv=main>,sroa,instcombine,globaldce,strip-dead-prototypes"


def main():
    program = optpy.link(sorted(Path(__file__).parent.glob("*.ll")))
    before = [value.name for value in program]
    optpy.run(program, PIPELINE)
    print("removed:", *sorted(name for name in before if name not in program), flush=True)

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    with llvm.create_mcjit_compiler(optpy.to_llvmlite(program), machine) as engine:
        engine.finalize_object()
        return ctypes.CFUNCTYPE(ctypes.c_int)(engine.get_function_address("main"))()


if __name__ == "__main__":
    raise SystemExit(main())
