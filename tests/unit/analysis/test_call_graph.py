import optpy
from optpy.analysis import CallGraph

TEXT = """
@other_name = internal alias void (), ptr @odd
@table = global ptr @leaf
define void @main(ptr %p) {
  call void @even()
  call void @even()
  call void %p()
  ret void
}
define internal void @even() {
  call void @other_name()
  ret void
}
define internal void @odd() {
  call void @even()
  call void @leaf()
  ret void
}
define internal void @leaf() { ret void }
"""


def test_edges_and_components():
    module = optpy.parse(TEXT)
    graph, (main, even, odd, leaf) = CallGraph(module), module.functions
    assert [set(each) for each in graph.bottom_up()] == [{leaf}, {even, odd}, {main}]
    assert (graph.callees(odd), graph.callers(even)) == ([even, leaf], [main, odd])
    assert len(graph.call_sites(even)) == 3
    assert list(filter(graph.is_recursive, module.functions)) == [even, odd]
    assert list(filter(graph.calls_indirectly, module.functions)) == [main]
    assert list(filter(graph.has_unknown_callers, module.functions)) == [main, leaf]
    assert "@odd -> @even, @leaf" in repr(graph)
