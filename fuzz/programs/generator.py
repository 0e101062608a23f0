"""A whole program: `@main(i64, i64)`, which may throw or stop, and `@dump()`, which shows the rest.

Each program has its own taste in statements, and lacks many kinds altogether. That makes for more
of the rare meetings than one fixed mixture would.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from random import Random

from fuzz.parts import Part
from fuzz.programs import (
    accesses,
    accumulators,
    addresses,
    allocators,
    calls,
    control,
    coverings,
    disjoint,
    jumps,
    known_values,
    lifetimes,
    objects,
    plots,
    records,
    summaries,
    symbols,
    wrappers,
)
from fuzz.programs.builder import Program, Statement, assemble
from fuzz.programs.debug_info import COMPILE_UNIT, with_debug_info
from fuzz.programs.functions import add_function, add_main, add_relay
from fuzz.programs.model import Pointer

# Each is written for a rule of the aggressive passes.
FOR_AGGRESSIVE_RULES: dict[Statement, float] = {
    summaries.filled_by_callee: 2,
    summaries.global_fields: 0.7,
    coverings.overwrite_on_paths: 1.2,
    coverings.overwrite_middle: 0.5,
    coverings.copy_through: 0.5,
    known_values.stored_on_each_path: 0.7,
    known_values.tested_on_one_path: 0.8,
    known_values.carried_round_loop: 0.5,
    known_values.inside_fill: 0.8,
    known_values.write_back: 0.8,
    known_values.zero_after_branch: 0.5,
    disjoint.constant_addresses: 0.6,
    disjoint.known_index: 1.2,
    disjoint.separate_storage: 0.6,
    accumulators.dead_accumulator: 0.7,
    accumulators.allocator_with_dead_argument: 0.2,
}
WEIGHTS: dict[Statement, float] = {
    accesses.store: 12,
    accesses.load: 5,
    accesses.look: 2,
    accesses.store_in_pieces: 2,
    accesses.store_back: 2,
    accesses.write_again: 3,
    accesses.store_wide: 1.5,
    accesses.load_masked: 0.4,
    accesses.update: 0.7,
    accesses.memset: 3,
    accesses.memcpy: 3,
    accesses.string_call: 0.8,
    accesses.scoped_pair: 1,
    addresses.element: 3,
    addresses.choice: 2,
    addresses.disguise: 2,
    objects.stack_object: 1,
    objects.heap_object: 1.5,
    objects.short_lived_object: 1.5,
    objects.local_slot: 1,
    objects.escape: 4,
    objects.recover: 3,
    control.branch: 3,
    control.known_value: 1,
    control.loop: 3,
    control.irreducible_loop: 0.6,
    control.leave_early: 1.5,
    control.rejoin: 0.5,
    jumps.second_return: 0.7,
    calls.call_function: 3,
    calls.recurse: 2,
    calls.throw: 2.5,
    calls.call_world: 3,
    calls.hand_over: 0.7,
    records.look_up: 2,
    calls.compute: 0.7,
    plots.overwrite: 5,
    plots.late_escape: 2,
    plots.walk: 2,
    plots.initialize_by_call: 1.5,
    plots.near_twins: 1.2,
    plots.scoped_iterations: 0.4,
    plots.phi_of_phi: 0.5,
    accesses.store_odd_size: 0.5,
    accesses.memset_pattern: 0.7,
    accesses.store_wide_field: 0.5,
    allocators.object_with_header: 0.4,
    allocators.read_through_header: 1,
    allocators.read_beyond_stated_size: 0.3,
    allocators.object_from_pair: 0.4,
    lifetimes.renew_in_loop: 0.7,
    lifetimes.restart_through_select: 1.5,
    wrappers.call_through_wrappers: 0.8,
    symbols.call_own_library_function: 0.6,
    symbols.call_through_assembly: 0.5,
    known_values.last_index_after_loop: 0.4,
    **FOR_AGGRESSIVE_RULES,
}
# LLVM 22 refuses these, or knows nothing that an older one would need for them.
_ONLY_OLD = (lifetimes.restart_through_select,)
_ONLY_CURRENT = (accesses.memset_pattern, disjoint.constant_addresses, disjoint.separate_storage)

_QUIET = "nounwind willreturn"
_HIDDEN = "inaccessiblemem: readwrite"
_ALLOCATOR = f'{_QUIET} memory({_HIDDEN}) "alloc-family"="malloc"'
_INITIALIZED = "ptr writeonly captures(none) initializes((0, 4))"
_COPIER = "(ptr returned writeonly, ptr readonly captures(none)"
_DECLARATIONS = f"""\
@shared = external global [32 x i8], align 16
@slot = external global ptr
@baton = external global i32
@other_type = external constant ptr
@text = private constant [48 x i8] c"Each byte of this text is unlike its neighbours."
@word = private constant [4 x i8] c"abc\\00"
declare void @note(i64) {_QUIET} memory({_HIDDEN})
declare void @show(ptr captures(none), i64) {_QUIET} memory(argmem: read, {_HIDDEN})
declare void @fill(ptr captures(none), i64) {_QUIET} memory(argmem: write)
declare void @show_copy(ptr byval([16 x i8]) align 8) {_QUIET} memory(argmem: read, {_HIDDEN})
declare void @peek_then_set({_INITIALIZED}) {_QUIET}
declare void @throw_or_set({_INITIALIZED}, i1) memory(argmem: write)
declare void @set_from({_INITIALIZED}, ptr captures(none)) {_QUIET} memory(argmem: readwrite)
declare void @peek() {_QUIET} memory(read, {_HIDDEN})
declare void @peek_through(ptr captures(none)) {_QUIET} memory(read, {_HIDDEN})
declare void @poke() {_QUIET}
declare void @keep(ptr) {_QUIET} memory(write, argmem: none)
declare void @keep_and_peek(ptr) {_QUIET}
declare void @link(ptr captures(none), ptr readnone) {_QUIET} memory(argmem: write)
declare ptr @fetch() {_QUIET} memory(read)
declare ptr @same(ptr returned) {_QUIET} memory(none)
declare ptr @derive(ptr captures(ret: address, provenance)) {_QUIET} memory(none)
declare void @touch(ptr) {_QUIET} memory({_HIDDEN})
declare void @look_up(i64)
declare void @resolve(ptr readnone captures(none) "liveoncall") {_QUIET} memory({_HIDDEN})
declare void @throw_if(i1)
declare void @caught(ptr) {_QUIET} memory({_HIDDEN})
declare void @stop() noreturn nounwind
declare void @attempt(ptr, ptr, i1) nounwind
declare void @attempt_builtin(ptr, ptr, i1) nounwind
declare i32 @_setjmp(ptr) nounwind returns_twice
declare i32 @setjmp(ptr) nounwind
declare i32 @__sigsetjmp(ptr, i32) nounwind
declare i32 @__gxx_personality_v0(...)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) {_ALLOCATOR}
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1) {_ALLOCATOR}
declare noalias ptr @with_header(i64, i64) {_QUIET} memory({_HIDDEN})
declare void @free(ptr allocptr captures(none)) allockind("free") {_QUIET} \
memory(argmem: readwrite, {_HIDDEN}) "alloc-family"="malloc"
declare ptr @memset(ptr returned writeonly, i32, i64) {_QUIET} memory(argmem: write)
declare ptr @memcpy{_COPIER}, i64) {_QUIET} memory(argmem: readwrite)
declare ptr @strcpy{_COPIER}) {_QUIET} memory(argmem: readwrite)
declare ptr @strncpy{_COPIER}, i64) {_QUIET} memory(argmem: readwrite)
declare i64 @strnlen(ptr captures(none), i64) {_QUIET} memory(argmem: read)"""
_GLOBAL = re.compile(r"@\w+")
_DECLARED = {_GLOBAL.findall(line)[0]: line for line in _DECLARATIONS.split("\n")}


def generate(
    seed: int,
    target: tuple[str, str],
    without: Collection[Statement] = (),
    favoured: Collection[Statement] = (),
    *,
    is_old: bool = False,
) -> Part:
    """`target` is a triple and its data layout. If it `is_old`, it is for `fuzz.dialects`.

    The `favoured` statements are those that the target or the pipeline puts at risk.
    """
    random = Random(seed)
    triple, layout = target
    left_out = {*without, *(_ONLY_CURRENT if is_old else _ONLY_OLD)}
    statements = [statement for statement in WEIGHTS if statement not in left_out]
    lacking = random.choice((0.1, 0.4, 0.6, 0.75))
    factors = {each: (random.random() > lacking) * random.choice((1, 3)) for each in statements}
    factors |= {accesses.store: 1, **dict.fromkeys(favoured, 5)}
    weights = [WEIGHTS[statement] * factors[statement] for statement in statements]
    program = Program(random, statements, weights, triple)
    header = [f'target datalayout = "{layout}"', f'target triple = "{triple}"']
    dump = _add_globals(program)
    if records.look_up in favoured or random.random() < 0.3:
        records.add_records(program)
    _add_constructors(program)
    for index in range(random.choice((0, 1, 1, 2, 2, 3))):
        add_function(program, f"@f{index}", random.randint(3, 12))
        if random.random() < 0.3:
            add_relay(program, f"@relay{index}")
    add_main(program, random.randint(6, 16))
    if program.virtual_functions:
        _add_vtable(program)
    if random.random() < (0.5 if is_old else 0.1):
        program.parts.append(Part([COMPILE_UNIT]))
    return Part([*header, *program.parts, dump, Part([accesses.TBAA])])


def render(tree: Part) -> str:
    text = assemble(tree.lines())
    if COMPILE_UNIT in text:
        text = with_debug_info(text)
    named = dict.fromkeys(_GLOBAL.findall(text))
    return "\n".join([text, *(_DECLARED[name] for name in named if name in _DECLARED), ""])


def _add_globals(program: Program) -> Part:
    """Returns `@dump`."""
    random, parts = program.random, program.parts
    shown = []
    program.globals.append(Pointer("@shared", 32, may_be_stack=False))
    for index in range(random.choice((0, 1, 1, 2))):
        name, size = f"@g{index}", random.choice((8, 16, 32))
        linkage = random.choice(("internal ", "internal ", "", "weak "))
        parts.append(Part([f"{name} = {linkage}global [{size} x i8] zeroinitializer, align 16"]))
        pointer = Pointer(name, size, 0, 16, frozenset([name]), may_be_stack=False)
        pointer = pointer._replace(tag=random.choice(("", "int", "long")))
        program.globals.append(pointer)
        if random.random() < 0.9:
            shown.append(Part([f"  call void @show(ptr {name}, i64 {size})"]))
        if size > 8 and random.random() < 0.2:
            inside = f"getelementptr (i8, ptr {name}, i64 8)"
            parts.append(Part([f"{name}.alias = internal alias i8, {inside}"]))
            program.globals.append(pointer.moved(f"{name}.alias", [8]))
    return Part(["define void @dump() {", *shown, "  ret void", "}"])


def _add_constructors(program: Program) -> None:
    for index in range(2 * (program.random.random() < 0.15)):
        lines = [f"call void @note(i64 {100 + index})"] * program.random.randint(0, 1)
        program.define(f"internal void @construct{index}()", *lines, "ret void")
        program.constructors.append(f"@construct{index}")
    if names := program.constructors:
        entries = [f"{{ i32, ptr, ptr }} {{ i32 65535, ptr {name}, ptr null }}" for name in names]
        array = f"[{len(names)} x {{ i32, ptr, ptr }}] [{', '.join(entries)}]"
        program.parts.append(Part([f"@llvm.global_ctors = appending global {array}"]))


def _add_vtable(program: Program) -> None:
    slots = ", ".join(f"ptr {name}" for name in ["null", *program.virtual_functions])
    array = f"[{len(program.virtual_functions) + 1} x ptr] [{slots}]"
    metadata = '!type !{i64 8, !"Shape"}, !vcall_visibility !{i64 2}'
    lines = [
        f"@vtable = internal constant {array}, {metadata}",
        "@object = internal global ptr getelementptr (i8, ptr @vtable, i64 8)",
        "!llvm.module.flags = !{!9}",
        '!9 = !{i32 1, !"Virtual Function Elim", i32 1}',
    ]
    program.parts.append(Part(lines))
