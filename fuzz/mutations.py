"""Safety checks, each with the edit that takes it out. `old` occurs once in its file."""

from __future__ import annotations

from typing import NamedTuple


class Mutation(NamedTuple):
    """`victim` goes wrong after the edit of `optpy/{file}`, and the fuzzer's `check` hunts it."""

    name: str
    victim: str
    file: str
    old: str
    new: str
    check: str = "programs"

    def applied_to(self, source: str) -> str:
        if source.count(self.old) != 1:
            raise LookupError(f"mutation {self.name}: `{self.old}` must occur once in {self.file}")
        return source.replace(self.old, self.new)


def _never(name: str, victim: str, file: str, condition: str, check: str = "programs") -> Mutation:
    return Mutation(name, victim, file, condition, "False", check)


def _always(name: str, victim: str, file: str, condition: str, check: str = "programs") -> Mutation:
    return Mutation(name, victim, file, condition, "True", check)


def _rule(name: str, file: str, old: str, new: str, victim: str = "dse") -> Mutation:
    return Mutation(name, victim, file, old, new, "aggressive")


_DSE = "passes/dse"
_RULES = f"{_DSE}/aggressive"
_SUMMARIES = "analysis/memory/summaries.py"
_ARGUMENTS = "passes/deadargelim"
_EFFECTS = "analysis/calls/call_effects.py"

MUTATIONS = (
    _never(
        "unwinding", "dse", f"{_DSE}/search.py", "access.may_throw and not self._is_dead_on_unwind"
    ),
    _always(
        "all-paths", "dse", f"{_DSE}/search.py", "state.is_dead_on_return(self._written.object)"
    ),
    _never("varying-address", "dse", f"{_DSE}/unread.py", "not is_invariant"),
    _never("merge-volatile", "dse", f"{_DSE}/merge.py", "not narrow.is_unordered"),
    _always(
        "merge-clobbered",
        "dse",
        f"{_DSE}/merge.py",
        "state.ssa.is_unchanged(later.location, earlier.access, later.access)",
    ),
    _always(
        "equal-edge",
        "dse",
        f"{_DSE}/noop.py",
        "self._state.flow.dominators.edge_dominates(above, block, block)",
    ),
    _never(
        "repeated-move",
        "dse",
        f"{_DSE}/repeated.py",
        "write.access.reads and state.memory.may_read(instruction, write.location)",
    ),
    _never("initializes-unwind", "dse", f"{_DSE}/initializes.py", "effects.may_throw"),
    _never(
        "initializes-escaped",
        "dse",
        f"{_DSE}/initializes.py",
        "memory.other_access(call, effects) or effects.errno",
    ),
    _never("initializes-alias", "dse", f"{_DSE}/initializes.py", "result != NO_ALIAS"),
    _always(
        "calloc-clobbered",
        "dse",
        f"{_DSE}/calloc.py",
        "state.ssa.is_unchanged(write.location, access, write.access)",
    ),
    _never("returned-heap", "dse", f"{_DSE}/state.py", "escape.is_returned"),
    _always(
        "scope-in-loop",
        "dse",
        f"{_DSE}/state.py",
        "not self.memory.tags.has_scopes(instruction)",
    ),
    _never("escape-in-loop", "dse", "analysis/memory/flow.py", "self.in_cycle(first)"),
    Mutation(
        "escape-setjmp",
        "dse",
        "analysis/memory/escapes.py",
        "_earliest or self._has_second_returns()",
        "_earliest",
    ),
    _never("escape-atomic", "dse", "analysis/memory/escapes.py", "pointer in user.operands[1:]"),
    _never("index-wraps", "dse", "analysis/memory/offsets.py", "not keeps_value and not may_wrap"),
    _never("phi-back-edge", "dse", "analysis/memory/aliasing.py", "order.get(block, here) >= here"),
    _never(
        "tail-byval",
        "dse",
        "analysis/memory/mod_ref.py",
        "effects.has_by_value or effects.has_liveoncall",
    ),
    Mutation(
        "marked-reads", "dse", "analysis/calls/call_effects.py", "self.other |= READ\n", "pass\n"
    ),
    _never(
        "mark-at-call", "deadargelim", f"{_ARGUMENTS}/liveness.py", "LIVE_ON_CALL in passed.strings"
    ),
    Mutation(
        "bundle-input",
        "deadargelim",
        f"{_ARGUMENTS}/liveness.py",
        "else:  # A variadic argument",
        "elif False:  # A variadic argument",
    ),
    Mutation(
        "inserted-field",
        "deadargelim",
        f"{_ARGUMENTS}/liveness.py",
        "user.indices[0] if is_field else SOME_FIELD",
        "user.indices[0]",
    ),
    _always(
        "exact-definition",
        "deadargelim",
        f"{_ARGUMENTS}/poison.py",
        "function.has_exact_definition",
    ),
    _never(
        "variadic-read",
        "deadargelim",
        "transforms/direct_calls.py",
        'callee.name.startswith("llvm.va_start")',
    ),
    _never(
        "variadic-mark",
        "deadargelim",
        "transforms/direct_calls.py",
        "LIVE_ON_CALL in passed.strings",
    ),
    Mutation(
        "comdat",
        "globaldce",
        "analysis/globals/global_liveness.py",
        "self._members.pop(comdat, ())",
        "()",
        "liveness",
    ),
    _always(
        "compiler-used",
        "globaldce",
        "analysis/globals/global_liveness.py",
        'name == "llvm.used"',
        "liveness",
    ),
    _never(
        "available-externally",
        "globaldce",
        "analysis/globals/conditional_used.py",
        'dependency.linkage == "available_externally"',
        "liveness",
    ),
    Mutation(
        "unknown-slot",
        "globaldce",
        "analysis/globals/virtual_calls.py",
        "self._closed.pop(table, None)",
        "pass",
        "liveness",
    ),
    _never(
        "failed-entry",
        "globaldce",
        "passes/globaldce/lists.py",
        "not liveness.holds(entry)",
        "liveness",
    ),
    _always(
        "object-start",
        "dse",
        "analysis/memory/pointers.py",
        '(bool(effects.allocation) or effects.name == "malloc")',
    ),
    Mutation(
        "back-edge-stop",
        "dse",
        f"{_DSE}/search.py",
        "access.position < origin.position",
        "access is origin",
    ),
    Mutation(
        "one-way-alias",
        "dse",
        "analysis/memory/aliasing.py",
        "[(a, b)] if _are_twins(a.anchor, b.anchor) else [(a, b), (b, a)]",
        "[(a, b) if first.is_merge and a.anchor is first.value else (b, a)]",
    ),
    _never("returns-twice", "dse", _EFFECTS, "table.bodies.returns_twice(call)"),
    Mutation(
        "pattern-padding",
        "dse",
        "analysis/memory/locations.py",
        "fixed_size(type, self.pointers.layout), self._extent_of(type)[1]",
        "[fixed_size(type, self.pointers.layout)] * 2",
    ),
    _always(
        "variant-missing",
        "dse",
        f"{_DSE}/zeroing_allocator.py",
        "allocator.is_declaration and not is_imported",
    ),
    _always("library-of-target", "dse", "analysis/calls/library_calls.py", "name not in missing"),
    _never("marked-callers", "dse", _EFFECTS, "table.bodies.leads_to_liveoncall(call)"),
    _never(
        "variant-signature",
        "deadargelim",
        "transforms/direct_calls.py",
        "tying_attribute(attributes.function)",
    ),
    Mutation(
        "variant-poison",
        "deadargelim",
        f"{_ARGUMENTS}/poison.py",
        " or tying_attribute(at_callee.function)",
        "",
    ),
    Mutation(
        "assembly",
        "globaldce",
        "analysis/globals/named_symbols.py",
        "[(None, module.inline_asm), *inline_assembly(module)]",
        "[]",
    ),
    _never(
        "old-layout",
        "dialect",
        "dialect/edit/input_syntax.py",
        "self._vocabulary.version < CURRENT",
        "dialects",
    ),
    _never(
        "old-lifetime", "dialect", "dialect/upgrade/lifetimes.py", "alloca in restarted", "dialects"
    ),
    Mutation(
        "old-comparison",
        "dialect",
        "dialect/text/versions.py",
        '"eq ge gt le lt ne"',
        '""',
        "dialects",
    ),
    Mutation(
        "lost-dependency",
        "pipeline",
        "pipeline/llvm/dependencies.py",
        "self._references.lost_in(module)",
        "[]",
    ),
    Mutation(
        "link-order",
        "pipeline",
        "pipeline/linking.py",
        "if is_defined_elsewhere(v))",
        "if v.is_declaration)",
    ),
    # The rules of the aggressive passes.
    _rule(
        "summary-inexact",
        _SUMMARIES,
        "function.has_exact_definition",
        "not function.is_declaration",
    ),
    _rule(
        "summary-alias",
        f"{_RULES}/across_calls.py",
        "memory.aliasing.alias(source, filled)",
        "False",
    ),
    _rule(
        "summary-escaped",
        f"{_RULES}/across_calls.py",
        "_is_read_by_escape(state, call, effects, target)",
        "False",
    ),
    _rule(
        "global-field-read",
        f"{_RULES}/unread_global.py",
        "not touched & read",
        "not touched & read & 1",
    ),
    _rule(
        "global-escapes",
        f"{_RULES}/unread_global.py",
        'isinstance(user, Instruction) and user.opcode == "icmp"',
        "True",
    ),
    _rule("bytes-unwind", f"{_RULES}/byte_liveness.py", "observers.after_unwind(escaped)", "0"),
    _rule(
        "bytes-copied",
        f"{_RULES}/byte_liveness.py",
        "offset + start, end - start",
        "offset, end - start",
    ),
    _rule("trim-rounding", f"{_RULES}/pieces.py", "end + -end % unit", "end - end % unit"),
    _rule("split-short-gap", f"{_RULES}/split_fill.py", "start = kept.pop()[0]", "kept.pop()"),
    _rule(
        "edges-clobbered",
        f"{_RULES}/known_on_edges.py",
        "not state.memory.may_write(instruction, location)",
        "access not in state.writes.located or not state.memory.may_write(instruction, location)",
    ),
    _rule("edges-predicate", f"{_RULES}/known_on_edges.py", 'predicate == "eq"', "True"),
    _rule("edges-logic", f"{_RULES}/conditions.py", '("and" if outcome else "or")', '"or"'),
    _rule(
        "fill-edge",
        f"{_RULES}/known_on_edges.py",
        "0 <= start <= fill_size - size",
        "0 <= start < fill_size",
    ),
    _rule("fill-byte-order", f"{_RULES}/enclosing_fill.py", "layout.is_big_endian", "True"),
    _rule(
        "write-back-align",
        f"{_RULES}/write_back.py",
        "size <= min(first.align, second.align)",
        "True",
    ),
    _rule("constant-overlap", f"{_RULES}/constant_addresses.py", ">= a.size", ">= 1"),
    _rule("index-product", f"{_RULES}/nonzero_index.py", "None if may_wrap else ", ""),
    _rule("index-unequal", f"{_RULES}/nonzero_index.py", "fact.predicate in _UNEQUAL", "True"),
    _rule(
        "storage-dominance",
        f"{_RULES}/separate_storage.py",
        "self._conditions.hold_for",
        "(lambda *_: True)",
    ),
    _rule(
        "calloc-across",
        f"{_DSE}/calloc.py",
        "state.ssa.is_unchanged(write.location, access, write.access)",
        "(follows or state.ssa.is_unchanged(write.location, access, write.access))",
    ),
    _rule(
        "computation-effects",
        f"{_ARGUMENTS}/computations.py",
        "return is_removable_if_unused(",
        "return not user.is_terminator or is_removable_if_unused(",
        "deadargelim",
    ),
    _rule(
        "computation-poison",
        f"{_ARGUMENTS}/dead_computations.py",
        "found = _reached(liveness)",
        "found = []",
        "deadargelim",
    ),
    _rule(
        "allocsize-index",
        "transforms/signature.py",
        '"allocsize", tuple(new)',
        '"allocsize", sizes',
        "deadargelim",
    ),
    Mutation(
        "late-vtable",
        "globaldce",
        "analysis/globals/global_liveness.py",
        "self._awaiting_vtable.pop(value, ())",
        "()",
        "liveness",
    ),
    _never(
        "address-after-loop",
        "dse",
        "analysis/memory/memory_ssa.py",
        "place >= flow.order[phi.block]",
    ),
)
