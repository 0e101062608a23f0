"""Give each intrinsic the name and the signature that an older LLVM knows, or expand its calls.

LLVM takes an unknown `llvm.` name for an ordinary function, so none may be left as it is.
"""

from __future__ import annotations

import re
from functools import cache, partial

from optpy.asm.lexer import BARE_NAME, NAME, WORD_END
from optpy.dialect import Unwritable
from optpy.dialect.downgrade.calls import Call
from optpy.dialect.downgrade.expansions import EXPANSIONS, Expansion, retype
from optpy.dialect.downgrade.module_text import GROUP, ModuleText, items
from optpy.dialect.text import intrinsic_since

# A pattern for the new name, the old name, and the first version that has the old one.
_RENAMED = (
    (r"(va_\w+|stacksave|stackrestore|eh\.typeid\.for|thread\.pointer)\.p0", r"\1", 0),
    (r"((?:ptr\.)?annotation\.\w+)\.p0", r"\1", 0),
    (r"(var\.annotation)\.p0\.p0", r"\1", 0),
    (r"get\.rounding", "flt.rounds", 0),
    (r"(?:stepvector|vector\.reverse)\..*", r"experimental.\g<0>", 0),
    (r"vector\.(?:de)?interleave2\..*", r"experimental.\g<0>", 17),
    (r"vector\.partial\.reduce\.add\..*", r"experimental.\g<0>", 19),
)


def rewrite_intrinsics(text: ModuleText) -> None:
    expansions: dict[str, Expansion] = {}
    declared = re.findall(rf"\n(declare [^@\n]*@llvm\.({BARE_NAME})\(.*)", text.code)
    for declaration, name in declared:
        if re.fullmatch(r"lifetime\.\w+\.p\d+|coro\.end(?:\.async)?", name):
            continue  # These depend on the instructions around them, and are rewritten below.
        if expansion := _retyping(name, declaration, text.version):
            expansions[name] = expansion
        elif (since := intrinsic_since(name)) <= text.version:
            continue
        elif older := _older_name(name, text.version):
            text.everywhere(rf"@llvm\.{re.escape(name)}{WORD_END}", f"@llvm.{older}")
            continue
        elif family := next((f for f in EXPANSIONS if re.match(rf"(?:{f})(?:\.|$)", name)), None):
            expansions[name] = EXPANSIONS[family]
        elif name != "coro.is_in_ramp" and text.code.count(f"@llvm.{name}(") > 1:
            raise Unwritable(f"@llvm.{name} needs LLVM {since}, not {text.version}")
        text.code = text.code.replace(f"\n{declaration}\n", "", 1)
    _size_lifetime_markers(text)
    _end_coroutines(text)
    if expansions:
        _expand(text, expansions)


def _older_name(name: str, version: int) -> str | None:
    for pattern, older, since in _RENAMED:
        if since <= version and (found := re.fullmatch(pattern, name)):
            return found.expand(older)
    return None


def _retyping(name: str, declaration: str, version: int) -> Expansion | None:
    """LLVM 22 upgrades these intrinsics of x86 to other types under the same name."""
    if version < 20 and name.startswith("x86.") and "<1 x i64>" in declaration:
        return partial(retype, lambda type: "x86_mmx" if type == "<1 x i64>" else type)
    if re.match(r"x86\.avx\w+\.vpdp[bw]", name):
        return partial(retype, lambda type: f"<{int(name.rpartition('.')[2]) // 32} x i32>")
    return None


def _expand(text: ModuleText, expansions: dict[str, Expansion]) -> None:
    def expanded(found: re.Match[str]) -> str:
        call = Call(text, found)
        expansions[call.name](call)
        return "".join(f"\n  {line}" for line in call.lines)

    names = "|".join(map(re.escape, expansions))
    text.in_code(
        rf"\n  (?:(?P<result>%{NAME}) = )?+(?P<head>[^@\n]*) @llvm\.(?P<name>{names})"
        rf"(?P<arguments>{GROUP})(?P<tail>.*)",
        expanded,
    )


def _size_lifetime_markers(text: ModuleText) -> None:
    """-1 means the whole object too, but AddressSanitizer ignores a marker without a size."""
    if "@llvm.lifetime." not in text.code:
        return
    allocated: dict[str, str] = {}

    @cache
    def size(operands: str) -> int:
        parts = items(operands)
        if not parts or (len(parts) > 1 and re.match(r"i\d", parts[1])):
            return -1
        type, layout = text.type(parts[0].removeprefix("inalloca ")), text.module.data_layout
        is_fixed = layout.is_sized(type) and not layout.is_scalable(type)
        return layout.alloc_size(type) if is_fixed else -1

    def sized(found: re.Match[str]) -> str:
        if found[1] is None and found[3] is None:
            allocated.clear()
        elif found[3] is None:
            allocated[found[1]] = found[2].partition(", align")[0].removeprefix("swifterror ")
        else:
            pointer = re.search(rf"(%{NAME})\)", found[4])
            operands = allocated.get(pointer[1], "") if pointer else ""
            return f"\n{found[3]}i64 {size(operands)}, {found[4]}"
        return found[0]

    marker = r"@llvm\.lifetime\.(?:start|end)\.p\d+\("
    text.in_code(rf"\n(?:\}}|  (%{NAME}) = alloca (.*)|(  [^@\n]*+{marker})(.*))", sized)
    text.in_code(rf"(\ndeclare [^@\n]*+{marker})", r"\1i64 immarg, ")


def _end_coroutines(text: ModuleText) -> None:
    """`llvm.coro.end` returned the opposite of `llvm.coro.is_in_ramp`, and once had no token."""
    if not text.tokens & {"@llvm.coro.end", "@llvm.coro.end.async", "@llvm.coro.is_in_ramp"}:
        return

    def ended(found: re.Match[str]) -> str:
        name = text.fresh_name()
        lines = f"\n  {name} = {found['head']} i1 {found['call']}"
        if found["ramp"]:
            lines += f"{found['records']}\n  {found['ramp']} = xor i1 {name}, true"
        return lines

    end = r"(?:\([^@\n]*\) )?@llvm\.coro\.end(?:\.async)?\(.*"
    ramp = rf"\n  (?P<ramp>%{NAME}) = [^@\n]*@llvm\.coro\.is_in_ramp\(.*"
    records = r"(?P<records>(?:\n +(?:#dbg_|call void @llvm\.dbg\.).*)*)"
    text.in_code(rf"\n  (?P<head>[\w ]*call) void (?P<call>{end})(?:{records}{ramp})?", ended)
    text.in_code(rf"\ndeclare void ({end})", r"\ndeclare i1 \1")
    if "@llvm.coro.is_in_ramp(" in text.code:
        raise Unwritable("@llvm.coro.is_in_ramp needs LLVM 22, unless it follows @llvm.coro.end")
    if text.version < intrinsic_since("llvm.coro.end.results"):
        text.in_code(r"(@llvm\.coro\.end\(.*), token(?: none)?\)", r"\1)")
