"""LLVM's own passes, run through llvmlite. Nothing here is imported until a pipeline names one."""
