"""What the reader parses once and then reuses."""

import optpy
from optpy.asm.read import source_of


def test_calls_that_differ_in_a_node_share_a_template():
    module = optpy.parse("""
        declare void @llvm.use(metadata, i32, metadata)
        define void @f(i32 %x) {
          call void @llvm.use(metadata !0, i32 %x, metadata !1), !note !0
          call void @llvm.use(metadata !1, i32 %x, metadata !1), !note !1
          call void @llvm.use(metadata !"metadata !9", i32 %x, metadata !0)
          call void @llvm.use(metadata i32 %x, i32 %x, metadata !0)
          ret void
        }
        !0 = !{!"a"}
        !1 = !{!"b"}
    """)
    *calls, _ = module["f"].instructions()
    a, b = (call.get_metadata("note") for call in calls[:2])
    (x,) = module["f"].arguments
    passed = [(call.arguments[0].metadata, call.arguments[2].metadata) for call in calls]
    assert passed == [(a, b), (b, b), ("metadata !9", a), (x, a)]
    assert all(call.arguments[1] is x for call in calls)
    assert calls[0]._form is calls[1]._form


def test_attribute_sets_are_shared_but_not_taken_for_longer_ones():
    spellings = ["nonnull", "nonnull align 8", "nonnull align 4", '"k"', '"k"="v"', "nonnull"]
    module = optpy.parse(f"declare void @f({', '.join(f'ptr {each}' for each in spellings)})")
    sets = module["f"].attributes.parameters
    assert list(map(repr, sets)) == spellings
    assert sets[0] is sets[-1]


def test_every_node_is_found_among_long_and_short_lines():
    nodes = [f'!{n} = !{{i32 {n}, !"{"x" * (9000 if n % 97 == 0 else 1)}"}}' for n in range(900)]
    listed = ", ".join(f"!{n}" for n in range(900))
    module = optpy.parse("\n".join([f"!all = !{{{listed}}}", *nodes]))
    assert [node.operands[0].value for node in module.named_metadata["all"]] == list(range(900))
    assert len(source_of(module).node_table._samples[0]) > 9
