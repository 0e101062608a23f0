"""Allocators other than the C library's: with a header in front, or with a zeroing variant."""

from __future__ import annotations

from fuzz.programs import accesses, addresses, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import SLOT_ROOM, Pointer

_QUIET = "nounwind willreturn memory(inaccessiblemem: readwrite)"


def object_with_header(b: Builder, *, states_size: bool = False) -> Pointer | bool:
    """A `noalias` result that points into the middle of its allocation."""
    if not b.signature.observes:
        return False
    header, size = b.pick((8, 8, 16)), 8 if states_size else b.pick((8, 16, 32))
    allocator = b.name("@new") if states_size or b.chance(0.4) else "@with_header"
    if allocator != "@with_header":
        attributes = _QUIET + " allocsize(0)" * states_size
        b.program.define(
            f"internal noalias ptr {allocator}(i64 %size, i64 %header) {attributes}",
            "%total = add i64 %size, %header",
            "%block = call ptr @calloc(i64 1, i64 %total)",
            "%payload = getelementptr inbounds i8, ptr %block, i64 %header",
            "ret ptr %payload",
        )
    result = b.value(f"call ptr {allocator}(i64 {size}, i64 {header})", "%m")
    pointer = objects.new_pointer(b, result, size)
    return b.add(pointer._replace(back=header, align=8, may_be_stack=False, tag=""))


def read_through_header(b: Builder, *, states_size: bool = False) -> bool:
    """The address of a header escapes, and leads back to the payload."""
    if not b.signature.is_open:
        return False
    object_with_header(b, states_size=states_size)
    payload = b.amend_last(is_private=False, may_escape=True)
    objects.escape(b, addresses.shifted(b, payload, -8))
    size = b.pick((1, 4, 8))
    accesses.store_constant(b, payload, size)
    objects.recover(b)
    found = b.scope.pointers[-1]
    if b.chance(0.3):
        whole = b.value(f"load <{SLOT_ROOM // 8} x i64>, ptr {found.name}, align 8")
        b.use(b.value(f"extractelement <{SLOT_ROOM // 8} x i64> {whole}, i32 1"))
    else:
        flags = b.pick(("inbounds", "inbounds", "inbounds nuw", ""))
        inside = b.value(f"getelementptr {flags} i8, ptr {found.name}, i64 8", "%p")
        accesses.load_byte(b, found.moved(inside, [8]))
    accesses.store_constant(b, payload, size)
    return True


def read_beyond_stated_size(b: Builder) -> bool:
    """`allocsize` gives the least size of the payload, and says nothing of the header."""
    return read_through_header(b, states_size=True)


def object_from_pair(b: Builder) -> bool:
    """An allocator names a zeroing variant, which may be missing. Each ignores one of two sizes."""
    if not b.signature.observes:
        return False
    plain, size = b.name("@allocate"), b.pick((8, 16, 32))
    zeroing = f"{plain}.zeroed"
    linkage = b.pick(("internal", "internal", ""))
    allocators = [(plain, f'uninitialized") "alloc-variant-zeroed"="{zeroing[1:]}"', "malloc(")]
    if has_variant := b.chance(0.85):
        allocators.append((zeroing, 'zeroed")', "calloc(i64 1, "))
    for name, kind, source in allocators:
        b.program.define(
            f"{linkage} noalias ptr {name}(i64 %size, i64 %same) {_QUIET} "
            f'allockind("alloc,{kind} "alloc-family"="{plain[1:]}"',
            f"%block = call ptr @{source}i64 {b.pick(('%size', '%same'))})",
            "ret ptr %block",
        )
    for name in [plain] + [zeroing] * (has_variant and b.chance(0.6)):
        with b.part():
            result = b.fixed_value(f"call ptr {name}(i64 {size}, i64 {size})", "%m")
            pointer = b.add(objects.new_pointer(b, result, size)._replace(may_be_stack=False))
            if name == plain and b.chance(0.5):
                b.must(f"call void @llvm.memset(ptr {result}, i8 0, i64 {size}, i1 false)")
            elif name == plain:
                objects.initialize(b, pointer)
        accesses.look(b, pointer)
    return True
