"""The keywords that an instruction or a global may be given."""

from __future__ import annotations

_ORDERINGS = frozenset("unordered monotonic acquire release acq_rel seq_cst".split())

# For each opcode, the values of `Form.operation`.
OPERATIONS = {
    "icmp": "eq ne ugt uge ult ule sgt sge slt sle".split(),
    "fcmp": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(),
    "call": ["", "tail", "musttail", "notail"],
    "atomicrmw": "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum "
    "fminimum uinc_wrap udec_wrap usub_cond usub_sat".split(),
}

FLAGS = {
    opcode: flags.split()
    for opcodes, flags in {
        "add sub mul shl trunc": "nuw nsw",
        "udiv sdiv lshr ashr": "exact",
        "or": "disjoint",
        "zext uitofp": "nneg",
        "icmp": "samesign",
        "getelementptr": "inbounds nusw nuw",
        "alloca": "inalloca swifterror",
        "cmpxchg": "weak",
        "landingpad": "cleanup",
        "catchswitch": "unwind",
        "fadd fsub fmul fdiv frem fneg fcmp fptrunc fpext phi select call": (
            "fast reassoc nnan ninf nsz arcp contract afn"
        ),
    }.items()
    for opcode in opcodes.split()
}

# For the other fields of a `Form` or a `Header` that hold one of a few words.
CHOICES = {
    "ordering": _ORDERINGS,
    "failure_ordering": _ORDERINGS,
    "visibility": frozenset({"default", "hidden", "protected"}),
    "dll_storage": frozenset({"dllimport", "dllexport"}),
    "unnamed_addr": frozenset({"unnamed_addr", "local_unnamed_addr"}),
    "thread_local": frozenset({"generaldynamic", "localdynamic", "initialexec", "localexec"}),
}
