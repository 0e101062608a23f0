"""Ask LLVM 22 for what it prints as LLVM 14 did: metadata, and default alignments.

All questions go into one small module. Until it is printed, a placeholder stands for each answer.
"""

from __future__ import annotations

import re

from optpy.asm.lexer import STRING, keyword
from optpy.dialect import Unwritable
from optpy.dialect.llvm14.operands import Operands, refuse_newer
from optpy.dialect.text import Field, Item, UserText, in_code, show, splice
from optpy.native import NativeError, convert

# Attachments are printed in the order of these kinds, and other kinds in that of their first use.
_FIXED_KINDS = (
    "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal "
    "llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null make.implicit "
    "unpredictable invariant.group align llvm.loop type section_prefix absolute_symbol associated "
    "callees irr_loop llvm.access.group callback llvm.preserve.access.index vcall_visibility "
    "noundef annotation"
).split()
# A string has its control characters escaped, so these cannot occur in the text by themselves.
_PLACEHOLDER = re.compile(r"\x01([!a])(\d+)")
_HIDDEN_CONSTANT = re.compile(r'!"\\01optpy.constant.(\d+)"')
# LLVM 22 has other spellings for these. The type has the same alignment.
_RESPELLED = {"x86_mmx": "<1 x i64>", "DW_CC_LLVM_OpenCLKernel": "DW_CC_LLVM_DeviceKernel"}
_INTEGER = re.compile(r"i\d+ -?\d+")
_MAY_HAVE_CONSTANT = re.compile(r"[{*%<\[]")


class Queries:
    def __init__(self, user: UserText, operands: Operands) -> None:
        self._user, self._operands = user, operands
        self._kinds = {f"!{kind}": index for index, kind in enumerate(_FIXED_KINDS)}
        for found in in_code(r"(![a-zA-Z_][^\s!,(=]*)\s*!", user.text):
            self._kinds.setdefault(found[1], len(self._kinds))
        self._nodes: dict[str, int] = {}
        self._accesses: dict[str, int] = {}
        self._constants: list[Field] = []
        self._constant_numbers: dict[tuple[str, ...], int] = {}
        self._answers: dict[str, list[str]] = {}

    def node(self, text: str) -> str:
        """A reference to a node. LLVM numbers the nodes in the order of these calls."""
        return f"\x01!{self._nodes.setdefault(text, len(self._nodes))}"

    def attachments(self, items: list[Item]) -> list[str]:
        attached = [item for item in items if item.key[0] == "!"]
        attached.sort(key=lambda item: self._kinds.get(item.key, len(self._kinds)))
        return [f"{key} {self.node(text[len(key) :].strip())}" for key, text in attached]

    def alignment(self, opcode: str, accessed: Field) -> str:
        """The alignment of an instruction that states none."""
        type = show(accessed.type)
        if opcode == "alloca":
            access = f"alloca {type}"
        elif opcode in ("load", "store"):
            access = f"load {type}, ptr null"
        else:
            access = f"cmpxchg ptr null, {type} undef, {type} undef seq_cst seq_cst"
        return f"\x01a{self._accesses.setdefault(access, len(self._accesses))}"

    def ask(self, layout: str) -> str:
        """Returns the definitions of the nodes. `layout` is the line that states it, if any."""
        if not self._nodes and not self._accesses:
            return ""
        try:
            reply = convert(_respelled(self._module(layout)).encode("latin-1"), verify=False)
        except NativeError as error:
            raise Unwritable(f"LLVM would refuse the metadata: {error}") from None
        code, _, metadata = reply.value.decode("latin-1").partition("\n!roots = !{")
        metadata = metadata.replace("(cc: DW_CC_LLVM_DeviceKernel", "(cc: DW_CC_LLVM_OpenCLKernel")
        roots, _, definitions = metadata.partition("}\n")
        refuse_newer(dict.fromkeys(re.findall(r"[A-Za-z]\w+", re.sub(STRING, "", metadata))))
        self._answers["a"] = re.findall(r", align (\d+)", code.rpartition("\ndefine ")[2])
        self._answers["!"] = re.findall(r"!\d+|!DIExpression\(.*?\)", roots)
        return _HIDDEN_CONSTANT.sub(
            lambda found: self._operands.typed(self._constants[int(found[1])]), definitions
        )

    def with_answers(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._answers[found[1]][int(found[2])], text)

    def _module(self, layout: str) -> str:
        """It has no triple, for which LLVM 22 would upgrade the layout."""
        entities, first = self._user.entities, self._user.first_free("!")
        lines = [layout, *(entity.text for entity in entities if entity.key[0] == "%")]
        lines += ["define void @accesses() {", *self._accesses, "ret void", "}"]
        for key, text, _ in entities:
            if key[0] == "!" and key[1].isdigit():
                lines.append(_as_in_opt(self._hide_constants(text)))
        roots = []
        for number, text in enumerate(self._nodes, first):
            is_inline = not text[1:].isdigit()
            roots.append(f"!{number}" if is_inline else text)
            if is_inline:
                lines.append(f"!{number} = {self._hide_constants(text)}")
        return "\n".join([*lines, f"!roots = !{{{', '.join(roots)}}}"])

    def _hide_constants(self, node: str) -> str:
        """Constants become strings, so that they keep their pointee types."""
        edits = []
        for field in (
            self._user.scan(node).fields_within() if _MAY_HAVE_CONSTANT.search(node) else ()
        ):
            if not _INTEGER.fullmatch(field.text):
                tokens = tuple(self._user.scan(field.text).tokens)
                number = self._constant_numbers.setdefault(tokens, len(self._constants))
                self._constants.append(field)
                edits.append((field.start, field.end, f'!"\\01optpy.constant.{number}"'))
        return splice(node, edits)


def _respelled(text: str) -> str:
    for old, new in _RESPELLED.items():
        if old in text:
            text = splice(text, [(*found.span(), new) for found in in_code(keyword(old), text)])
    return text


def _as_in_opt(node: str) -> str:
    """opt merges debug types by their ODR identifiers, which makes them distinct."""
    if "identifier:" in re.sub(STRING, "", node):
        return re.sub(r"=\s*(?=!DICompositeType)", "= distinct ", node, count=1)
    return node
