"""Dropping an old lifetime marker must never shorten a lifetime."""

import re

import pytest
from support import run, run_optpy, tool

# If %a stays dead after its end, it shares its slot with %b, and the result is 9.
PROGRAM = """\
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare noalias i8* @malloc(i64)
@g = global i8 0
define i32 @main(i32 %argc, i8* %argv) {
  %a = alloca i8, i32 64
  %b = alloca i8, i32 64
  %c = alloca i8, i32 64
  %cell = alloca i8*
  %unused = add i32 %argc, 2
  call void @llvm.lifetime.start.p0i8(i64 64, i8* %a)
  store volatile i8 1, i8* %a
  call void @llvm.lifetime.end.p0i8(i64 64, i8* %a) ; the end
  %one = icmp eq i32 %argc, 1
  POINTER
  call void @llvm.lifetime.start.p0i8(i64 64, i8* %s)
  call void @llvm.lifetime.start.p0i8(i64 64, i8* %b)
  store volatile i8 7, i8* %s
  store volatile i8 9, i8* %b
  %v = load volatile i8, i8* %s
  call void @llvm.lifetime.end.p0i8(i64 64, i8* %b)
  call void @llvm.lifetime.end.p0i8(i64 64, i8* %s)
  %r = zext i8 %v to i32
  ret i32 %r
}
"""
SELECT = "%s = select i1 %one, i8* %a, i8* %c"


def marked(text):
    return re.findall(r"call void @llvm.lifetime.*%(\w+)\)", text)


@pytest.mark.parametrize(("syntax", "version"), [("input", 14), ("current", 22)])
@pytest.mark.parametrize(
    ("pointer", "left"),
    [
        (SELECT, ["b", "b"]),
        ("br label %x\nx:\n  br label %y\ny:\n  %s = phi i8* [ %a, %x ]", ["b", "b"]),
        ("%s = getelementptr i8, i8* %a, i64 1", ["b", "b"]),
        ("store i8* %a, i8** %cell\n  %s = load i8*, i8** %cell", []),
        ("%s = select i1 %one, i8* %c, i8* @g", ["a", "a", "b", "b"]),
        ("%s = call noalias i8* @malloc(i64 64)", ["a", "a", "b", "b"]),
    ],
)
def test_a_dropped_start_takes_the_markers_of_its_allocas_along(pointer, left, syntax, version):
    text = PROGRAM.replace("POINTER", pointer)
    done = run_optpy("-dce", f"-output-syntax={syntax}", input=text)
    assert not done.stderr
    assert marked(done.stdout) == left
    assert run(tool(f"lli-{version}"), input=done.stdout, check=False).returncode == 7


def test_a_start_that_llvm_finds_through_a_call_does_not_stay_alone():
    again = """
      %same = call i8* @same(i8* %a)
      call void @llvm.lifetime.start.p0i8(i64 64, i8* %same)
      ret i32 %r"""
    text = PROGRAM.replace("POINTER", SELECT).replace("ret i32 %r", again)
    text += "define i8* @same(i8* returned %p) { ret i8* %p }"
    assert marked(run_optpy("-output-syntax=current", input=text).stdout) == []


def test_a_dropped_end_takes_nothing_along():
    text = PROGRAM.replace("POINTER", SELECT).replace(
        "start.p0i8(i64 64, i8* %s", "start.p0i8(i64 64, i8* %a"
    )
    assert marked(run_optpy("-dce", input=text).stdout) == ["a", "a", "a", "b", "b"]


def test_a_function_that_no_pass_edits_keeps_all_its_markers():
    text = PROGRAM.replace("POINTER", SELECT) + "@dead = internal global i8 0\n"
    done = run_optpy("-globaldce", input=text)
    assert not done.stderr
    assert "@dead" not in done.stdout
    assert marked(done.stdout) == marked(text)
