"""LLVM's passes, as the library and the command run them."""

import re
import sys

import pytest

import optpy
from optpy.native import helpers
from optpy.pipeline.llvm.catalog import LLVMS, LLVMPass
from optpy.pipeline.llvm.missing import _PART_OF_O2, _SUBSTITUTES, MISSING
from optpy.pipeline.plan import plan
from optpy.registry import PASSES
from tests.support import EXAMPLES, ROOT, essence, run, tool

EDITING = [name for name in LLVMS if not LLVMPass(name).only_prints]
LIT = ROOT / "tests" / "lit" / "llvm-passes"

SLOT = """
define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %copy = load i32, ptr %slot
  %sum = add i32 %copy, %copy
  ret i32 %sum
}
"""


@pytest.fixture
def trips(monkeypatch):
    """The passes of each trip."""
    seen, call = [], helpers.call

    def spy(operation, *arguments, **options):
        if operation == "passes.run":
            seen.append(arguments[4])
        return call(operation, *arguments, **options)

    monkeypatch.setattr(helpers, "call", spy)
    return seen


def test_neighbours_share_a_trip(trips):
    optpy.run(optpy.parse(SLOT), "function(sccp,sroa),globalopt,dse,adce")
    assert trips == [["SCCPPass", "SROAPass", "GlobalOptPass"], ["ADCEPass"]]
    assert len(plan(["sroa", "instcombine", "default<O2>"])) == 1


def test_our_names_mean_our_passes(trips):
    assert not PASSES.keys() & {*LLVMS, *MISSING}
    optpy.run(optpy.parse(SLOT), "dse,dce,deadargelim,globaldce,internalize,strip-dead-prototypes")
    assert trips == []


def test_the_module_is_edited_in_place_and_the_result_names_who_did_it():
    module = optpy.parse(SLOT, name="slot.ll")
    old = module["twice"]
    assert optpy.run(module, "sccp,sroa,simplifycfg,instcombine").changed_by == (
        "sroa",
        "instcombine",
    )
    assert [each.opcode for each in module["twice"].instructions()] == ["shl", "ret"]
    assert module["twice"].module is module
    assert (module.name, module.source_filename) == ("slot.ll", "slot.ll")
    assert "alloca" in repr(old)
    assert old.module is not module


@pytest.mark.parametrize("path", [LIT / "liveoncall.ll", LIT / "conditional.ll"])
def test_a_pass_that_finds_nothing_to_do_leaves_every_object_in_place(path):
    module = optpy.load(path)
    values, text = module.global_values, str(module)
    assert not optpy.run(module, "lower-atomic,lower-switch")
    assert (module.global_values, str(module)) == (values, text)


def test_edits_made_in_python_go_along():
    module = optpy.parse(SLOT)
    module["twice"].name = "double"
    assert not optpy.run(module, "sccp")
    assert optpy.run(module, "sroa")
    assert len(module["double"].instructions()) == 2


def test_a_broken_module_does_not_reach_llvms_passes():
    module = optpy.parse(SLOT)
    module["twice"].entry.terminator.erase()
    with pytest.raises(optpy.VerifyError, match="broken before 'sroa'"):
        optpy.run(module, "sroa", verify=False)


def test_a_failure_inside_llvm_is_named_and_leaves_the_module_alone():
    # LLVM's globaldce deletes a global that only `!associated` names.
    module = optpy.parse("""
        @note = internal global i8 0
        @data = global i8 0, !associated !{ptr @note}
    """)
    before = str(module)
    with pytest.raises(optpy.PassError, match=r"cannot run 'default<O2>'.*LLVM left a broken"):
        optpy.run(module, "default<O2>")
    assert str(module) == before


def test_pictures_land_in_the_current_folder(tmp_path, monkeypatch):
    module = optpy.parse(SLOT, name="slot.ll")
    monkeypatch.chdir(tmp_path)
    assert not optpy.run(module, "dot-dom,dot-callgraph")
    assert {path.name for path in tmp_path.iterdir()} == {"dom.twice.dot", "slot.ll.callgraph.dot"}


def test_a_run_of_our_passes_imports_none_of_this():
    program = (
        "import sys; from optpy.cli import run_command\n"
        "run_command(['optpy', '-dse', '-globaldce', '-disable-output', sys.argv[1]])\n"
        "print([m for m in sys.modules if 'pipeline.llvm' in m or 'linking' in m])"
    )
    assert run(sys.executable, "-c", program, EXAMPLES / "liveoncall.ll").stderr == "[]\n"


@pytest.mark.parametrize("name", EDITING)
def test_the_result_is_opts(name):
    opt = tool("opt-22")
    text = 'source_filename = "a"\ntarget triple = "x86_64-unknown-linux-gnu"\n'
    text += (LIT / "Inputs" / "marked-calls.ll").read_text().replace('"liveoncall"', "")
    text += re.sub(r", !llvm\.mem\S* !0", "", (LIT / "old-parallel-loop.ll").read_text())
    fixed = ";".join(LLVMS[name].parameters.split())
    spelled = f"{name}<{fixed}>" if fixed else name
    module = optpy.parse(text)
    optpy.run(module, spelled)
    assert essence(str(module)) == essence(run(opt, "-S", "-p", spelled, input=text).stdout)


def test_every_pass_of_opts_is_known_by_name():
    listed = run(tool("opt-22"), "-print-passes").stdout.partition("Machine")[0]
    sections = re.findall(r"^(.*):\n((?:  .*\n)*)", listed, re.MULTILINE)
    for name in (word for title, body in sections if "passes" in title for word in body.split()):
        try:
            plan([name if name.startswith(("print<", "verify<", "inv")) else name.split("<")[0]])
        except optpy.PipelineError as error:
            assert "unknown pass" not in str(error)


def test_the_advice_names_passes_that_exist():
    assert _SUBSTITUTES.keys() <= {*PASSES, *LLVMS}
    assert set(" ".join([*_SUBSTITUTES.values(), _PART_OF_O2]).split()) <= MISSING
