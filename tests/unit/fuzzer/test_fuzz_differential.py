"""The comparison with opt's `dse`: each class is found, and a fault belongs to none."""

import shutil

import pytest

from fuzz.differential.__main__ import main
from fuzz.differential.classes import REASONINGS, classify
from fuzz.differential.comparison import Comparison
from optpy.analysis.memory.mod_ref import MemoryAnalysis

pytestmark = pytest.mark.skipif(not shutil.which("opt-22"), reason="needs opt-22")

GEP = "getelementptr inbounds i8, ptr"
EXAMPLES = {
    "irreducible": f"""%a = alloca [8 x i8]; br label %b; b:; %x = {GEP} %a, i64 %i
        store i8 1, ptr %x; br i1 %c, label %l, label %r
        l:; store i8 0, ptr %p; br i1 %c, label %r, label %e
        r:; store i8 1, ptr %p; br label %l; e:""",
    "stored-back": """store i8 0, ptr %q; %v = load i8, ptr %p; call void @note()
        store i8 %v, ptr %p""",
    "volatile-call": "store i8 1, ptr %p; call void @llvm.memset(ptr %p, i8 0, i64 8, i1 true)",
    "repeated-further": """call void @llvm.memset(ptr %p, i8 0, i64 8, i1 false)
        call void @may_throw(); store i8 0, ptr %p""",
    "allocation-start": f"""%s = call ptr @allocate(); store ptr %s, ptr %p; store i8 7, ptr %s
        %g = load ptr, ptr %q; %x = {GEP} %g, i64 8; load i8, ptr %x; store i8 1, ptr %s""",
    "liveoncall-result": """%a = alloca i8; store i8 1, ptr %a
        %r = call ptr @derive(ptr %p); load i8, ptr %r""",
    "global-alias": "store i8 1, ptr @g; load i8, ptr @inside; store i8 2, ptr @g",
    "smaller-edit": f"""store i32 0, ptr %p; store i8 1, ptr %p; %x = {GEP} %p, i64 1
        store volatile i8 2, ptr %x""",
    "without-merging": f"""store i16 0, ptr %p; %x = {GEP} %p, i64 1
        store volatile i8 2, ptr %x; store i8 1, ptr %p""",
    "variable-offsets": f"""%x = {GEP} %p, i64 %i; %y = {GEP} %p, i64 %i
        store i32 0, ptr %x; store i8 1, ptr %y""",
    "merged-offsets": "%x = select i1 %c, ptr %p, ptr %p; store i32 0, ptr %x; store i8 1, ptr %p",
    "merged-objects": f"""%a = alloca i8; %b = alloca [8 x i8]; store i8 1, ptr %a; br label %l
        l:; %x = phi ptr [%b, %entry], [%y, %l]; %y = {GEP} %x, i64 1; br i1 %c, label %l, label %e
        e:; %z = {GEP} %x, i64 %i; call void @read(ptr %z)""",
}
DECLARATIONS = """
@g = global i64 0
@inside = alias i8, getelementptr (i8, ptr @g, i64 4)
declare void @note() nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_throw() memory(inaccessiblemem: readwrite)
declare void @read(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @allocate() allockind("alloc")
declare ptr @derive(ptr "liveoncall" captures(ret: address, provenance)) nounwind memory(none)
"""


def module(body):
    lines = body.replace("; ", "\n")
    header = "define void @f(ptr %p, ptr noalias %q, i64 %i, i1 %c)"
    return f"{DECLARATIONS}{header} {{\nentry:\n{lines}\nret void\n}}"


@pytest.mark.parametrize(
    "name", ["smaller-edit", "without-merging", *(each.name for each in REASONINGS)]
)
def test_each_class_has_an_example(name):
    comparison = Comparison(module(EXAMPLES[name]))
    assert set(classify(comparison, comparison.ours()).values()) == {name}


def test_either_of_two_identical_writes_may_go():
    store = "store i8 1, ptr addrspace(1) @global"
    header = """target triple = "nvptx64-nvidia-cuda"
        @global = external addrspace(1) global i8"""
    read = "%s = load ptr addrspace(3), ptr %q; " + store + "; load i8, ptr addrspace(3) %s; "
    comparison = Comparison(header + module(read + store))
    assert list(classify(comparison, comparison.ours()).values()) == ["other-twin"]


def test_a_fault_is_unclassified(monkeypatch, tmp_path, capsys):
    path = tmp_path / "read.ll"
    path.write_text(module("store i8 1, ptr %p; call void @read(ptr %p); store i8 2, ptr %p"))
    assert main(["--file", str(path)]) == 0
    monkeypatch.setattr(MemoryAnalysis, "may_read", lambda *_: False)
    assert main(["--file", str(path)]) == 1
    assert "UNCLASSIFIED: removed `store i8 1, ptr %p" in capsys.readouterr().out


def test_first_seeds(capsys):
    # The seeds between these depend on the other generator, and on the tests in the checkout.
    for seed in range(2, 24, 4):
        assert main(["--seed", str(seed), "--count", "2"]) == 0
    output = capsys.readouterr().out
    assert "invalid" not in output and "removed `store" in output
