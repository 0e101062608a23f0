"""The order in which LLVM prints attributes. A pass that keeps it needs no round trip."""

from __future__ import annotations

from optpy.ir import AttributeSet

# The function attributes that take no argument.
FUNCTION_FLAGS = """alwaysinline builtin cold convergent coro_only_destroy_when_complete
    coro_elide_safe disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable
    inlinehint jumptable minsize mustprogress naked nobuiltin nocallback nocf_check
    nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind
    nonlazybind null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine
    returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memtag
    sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable
    speculative_load_hardening ssp sspreq sspstrong strictfp willreturn""".split()
FUNCTION_ATTRIBUTES = [
    *FUNCTION_FLAGS,
    *"preallocated allockind allocsize memory alignstack uwtable vscale_range".split(),
]
PARAMETER_ATTRIBUTES = """allocalign allocptr dead_on_return dead_on_unwind immarg inreg nest
    noalias noext nofree noundef nonnull readnone readonly returned signext swiftasync swifterror
    swiftself writable writeonly zeroext byref byval elementtype inalloca preallocated sret align
    captures dereferenceable dereferenceable_or_null nofpclass alignstack range
    initializes""".split()


def in_order(attributes: AttributeSet, order: list[str]) -> AttributeSet:
    """`order` is `FUNCTION_ATTRIBUTES`, or `PARAMETER_ATTRIBUTES` for a parameter or a result."""
    names = sorted(attributes, key=lambda name: order.index(name) if name in order else len(order))
    strings = dict(sorted(attributes.strings.items()))
    return AttributeSet({name: attributes.get(name) for name in names}, strings)
