"""Sharing functions with a second process must change nothing but the time."""

import os

import pytest
from support import run_optpy

import optpy
from optpy.asm.write import write_module
from optpy.asm.write.direct import module_text
from optpy.cli.speculation import LARGE_MODULE_BYTES, shared_functions
from optpy.cli.speculation.shared_functions import SharingDriver
from optpy.passapi.session import Session
from optpy.pipeline.driver import Driver
from optpy.pipeline.plan import plan
from optpy.support.processes import Process

DECLARATIONS = """
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "a", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "b", unit: !1, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocalVariable(name: "x", scope: !3)
"""
CHANGES = """
define i8 @changes(ptr %0) {
  %2 = alloca i8
  %3 = add i8 1, 2
  %4 = load i8, ptr %0
  store i8 %3, ptr %2
  %5 = add i8 %4, 1
  %unused = add i8 %5, 1
  ret i8 %5
}"""
STAYS = "define void @stays(ptr %p) { store i8 0, ptr %p  ret void }"
OPTNONE = "define void @skipped() noinline optnone { ret void }"
NEEDS_CALLOC = """
define ptr @needs_calloc() {
  %m = call ptr @malloc(i64 8)
  call void @llvm.memset.p0.i64(ptr %m, i8 0, i64 8, i1 false)
  ret ptr %m
}"""
NEEDS_A_NODE = """
define i8 @needs_a_node() !dbg !3 {
  %x = alloca i8
  #dbg_declare(ptr %x, !6, !DIExpression(), !5)
  store i8 1, ptr %x
  %v = load i8, ptr %x
  ret i8 %v
}"""
CALLS_AN_EDITED_FUNCTION = """
define void @callee(ptr %p) !dbg !4 { store i8 0, ptr %p  store i8 1, ptr %p  ret void }
define void @caller(ptr %p) !dbg !3 {
  store i8 0, ptr %p
  store i8 1, ptr %p
  call void @callee(ptr %p), !dbg !5
  ret void
}"""
LOSES_AN_ARGUMENT = """
define void @root(ptr %p) { call void @narrowed(i8 0, ptr %p)  ret void }
define internal void @narrowed(i8 %0, ptr %1) { store i8 0, ptr %1  store i8 1, ptr %1  ret void }
"""
TAKES_AN_ADDRESS = """
@address = global ptr blockaddress(@jumps, %2)
define void @jumps() {
  %1 = alloca i8
  store i8 0, ptr %1
  br label %2
2:
  ret void
}"""

# It reaches `@needs_calloc` only until its dead store is gone.
OWN_CALLOC = """
define ptr @calloc(i64 %count, i64 %size) {
  %slot = alloca ptr
  store ptr @needs_calloc, ptr %slot
  ret ptr null
}"""


def finished_at_once(*arguments):
    """The fork gets every function that it will take."""
    fork = Process(*arguments)
    fork.wait()
    return fork


def run(driver_type, passes, functions, bitcode=False):
    module = optpy.parse("\n".join([DECLARATIONS, *functions]))
    driver = driver_type(Session())
    driver.run(module, plan([passes]))
    return (
        write_module(module, bitcode=bitcode, is_ours=True),
        list(driver.session.statistics.items()),
        list(driver.changed_by),
        [each.name for each in driver.skipped_optnone],
    )


@pytest.fixture
def traces(monkeypatch, capsys):
    monkeypatch.setenv("OPTPY_TRACE", "1")
    monkeypatch.setattr(shared_functions, "Process", finished_at_once)
    return lambda: capsys.readouterr().err.replace("optpy: trace: ", "").splitlines()


@pytest.mark.parametrize("bitcode", [False, True])
@pytest.mark.parametrize(
    ("passes", "functions", "shared"),
    [
        ("dse", [CHANGES, STAYS], "2 of 2"),
        ("dce", [CHANGES, STAYS], "2 of 2"),
        ("mem2reg", [CHANGES, STAYS], "2 of 2"),
        ("dse", [STAYS], "1 of 1"),
        ("dse", [], "0 of 0"),
        ("dse", [CHANGES, OPTNONE], "1 of 2"),
        ("mem2reg", [CHANGES, NEEDS_A_NODE], "1 of 2"),
        ("dse", [CALLS_AN_EDITED_FUNCTION], "2 of 2"),
        ("deadargelim,dse", [LOSES_AN_ARGUMENT], "2 of 2"),
        ("dse", [STAYS, NEEDS_CALLOC, CHANGES], "0 of 3"),
        ("dse", ["declare ptr @calloc(i64, i64)", NEEDS_CALLOC, CHANGES], "2 of 2"),
        ("dse", [OWN_CALLOC, NEEDS_CALLOC, CHANGES], "0 of 3"),
        ("dse", [NEEDS_CALLOC, OWN_CALLOC, CHANGES], "0 of 3"),
        ("cgscc(dse)", [CALLS_AN_EDITED_FUNCTION, CHANGES], "3 of 3"),
    ],
)
def test_the_result_is_that_of_one_process(traces, passes, functions, shared, bitcode):
    result = run(SharingDriver, passes, functions, bitcode)
    assert traces() == [f"shared {shared} functions"]
    assert result == run(Driver, passes, functions, bitcode)


def test_no_text_is_sent_if_other_text_depends_on_its_numbers(traces):
    functions = [TAKES_AN_ADDRESS, STAYS]
    assert run(SharingDriver, "dse", functions) == run(Driver, "dse", functions)
    assert "shared 1 of 2 functions" in traces()


def test_the_fork_checks_the_module_only_once(monkeypatch):
    checks, check = [], module_text.check_edits
    monkeypatch.setattr(module_text, "check_edits", lambda *args: checks.append(1) or check(*args))
    module = optpy.parse(TAKES_AN_ADDRESS + STAYS)
    texts = shared_functions.PortableText(module)
    assert list(map(texts.of, module.functions)) == [None, None]
    assert len(checks) == 1


@pytest.mark.parametrize("passes", ["dse,deadargelim,dce", "repeat<2>(deadargelim,dse)"])
def test_a_later_pass_gets_the_edited_objects(traces, passes):
    functions = [
        "define internal void @f(i8 %x) { %a = alloca i8  store i8 %x, ptr %a  ret void }",
        "define void @root() { call void @f(i8 0)  ret void }",
    ]
    result = run(SharingDriver, passes, functions)
    assert b"@f()" in result[0]
    assert result == run(Driver, passes, functions)
    assert traces() == ["shared 2 of 2 functions"]


def test_the_driver_does_the_work_of_a_fork_that_dies(traces, monkeypatch):
    monkeypatch.setattr(shared_functions.PortableText, "of", lambda *_: os._exit(1))
    assert run(SharingDriver, "dse", [CHANGES, STAYS]) == run(Driver, "dse", [CHANGES, STAYS])
    assert traces() == ["shared 0 of 2 functions"]


def test_a_fork_without_its_parent_stops(traces, monkeypatch):
    monkeypatch.setattr(os, "getppid", lambda: -1)
    run(SharingDriver, "dse", [CHANGES, STAYS])
    assert traces() == ["shared 0 of 2 functions"]


def test_the_driver_does_not_wait_for_a_fork_that_it_no_longer_needs(traces, monkeypatch):
    def idle(*_):
        fork = Process(lambda parent: parent.receive())
        fork.channel.receive = lambda: pytest.fail("this would wait for ever")
        return fork

    monkeypatch.setattr(shared_functions, "Process", idle)
    run(SharingDriver, "dse", [CHANGES, STAYS])
    assert traces() == ["shared 0 of 2 functions"]


def test_the_driver_does_the_work_if_it_cannot_fork(traces, monkeypatch):
    def refuse(*_):
        raise BlockingIOError

    monkeypatch.setattr(shared_functions, "Process", refuse)
    assert run(SharingDriver, "dse", [CHANGES]) == run(Driver, "dse", [CHANGES])
    assert traces() == ["shared 0 of 1 functions"]


@pytest.mark.parametrize(
    ("first", "shared"), [(CALLS_AN_EDITED_FUNCTION, "3 of 4"), (NEEDS_CALLOC, "0 of 3")]
)
def test_the_two_meet_after_the_first_function(traces, monkeypatch, first, shared):
    def leaving_the_first(work, functions, is_taken):
        is_taken[0] = True
        fork = finished_at_once(work, functions, is_taken)
        is_taken[0] = False
        return fork

    monkeypatch.setattr(shared_functions, "Process", leaving_the_first)
    functions = [first, CHANGES, STAYS]
    assert run(SharingDriver, "dse", functions) == run(Driver, "dse", functions)
    assert traces() == [f"shared {shared} functions"]


@pytest.mark.parametrize(
    ("flags", "shares"),
    [
        (["-passes=globaldce,dse"], True),
        (["-passes=dse", "-aggressive"], False),
        (["-passes=dse,dce"], False),
        (["-passes=dse", "-output-syntax=input"], False),
        (["-passes=dse", "-pass-remarks=dse"], False),
    ],
)
def test_which_commands_share(tmp_path, flags, shares):
    path = tmp_path / "large.ll"
    path.write_text(f"{CHANGES}\n{STAYS}\n;{'x' * LARGE_MODULE_BYTES}\n")
    alone = run_optpy(path, "-S", "-j", "1", *flags)
    together = run_optpy(path, "-S", "-j", "2", *flags, env={**os.environ, "OPTPY_TRACE": "1"})
    assert ("trace: shared " in together.stderr) is shares
    assert together.stdout == alone.stdout
