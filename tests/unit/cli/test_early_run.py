"""Running ahead on the user's text must change nothing but the time."""

import os

import pytest
from support import essence, run_optpy

import optpy
from optpy.cli.speculation import LARGE_MODULE_BYTES
from optpy.cli.speculation.assume_canonical import guess_canonical, is_same_text

SOURCE = """
@note = constant [16 x i8] c"#0 ; preds = %a\\0A"
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define internal void @dead(i32 %x) nounwind {
  %a = add i32 %x, 1
  %b = add i32 %a, 1
  ret void
}
define void @live(ptr %p, i1 %c) cold {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  store i32 1, ptr %p
  ret void
}
"""
PRINTED = str(optpy.parse(SOURCE))
PADDING = f'@padding = constant [{LARGE_MODULE_BYTES} x i8] c"{"x" * LARGE_MODULE_BYTES}"\n'
EDITS = {
    "none": ("", "", True),
    "order of predecessors": ("preds = %a, %0", "preds = %0, %a", True),
    "attributes of an intrinsic": ("{ nocallback", "{ mustprogress nocallback", True),
    "a comment that names a global": ("  store", "  ; @dead\n  store", False),
    "a global among the predecessors": ("preds = %a, %0", "preds = @dead", False),
    "a comment glued to an instruction": ("align 4\n", "align 4; preds = %c\n", False),
    "a comment on attributes in a body": ("  store", "; Function Attrs: %c\n  store", False),
    "a comment of rustc's": ("  call", "; call @dead\n  call", True),
    "a wrong predecessor": ("preds = %a, %0", "preds = %b, %0", False),
    "a missing alignment": ("ptr %p, align 4", "ptr %p", False),
    "attributes out of order": ("{ cold }", "{ nounwind cold }", False),
}


@pytest.mark.parametrize(("old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_which_text_is_guessed_right(old, new, expected):
    assert old in PRINTED
    text = PRINTED.replace(old, new)
    assert is_same_text(guess_canonical(text), str(optpy.parse(text)).encode()) is expected


def test_a_string_on_an_intrinsic_keeps_its_number():
    text = str(optpy.parse('declare void @llvm.trap() section " #0"'))
    assert 'section " #0"' in guess_canonical(text)


def test_llvm_is_not_asked_about_an_intrinsic_that_nests_too_deeply():
    """It could take minutes, and the command would wait for that before it refused the text."""
    deep = "{" * 2000 + "i8" + "}" * 2000
    with pytest.raises(optpy.ParseError, match="brackets nest"):
        guess_canonical(f"{PRINTED.partition('declare')[0]}declare void @llvm.x({deep})\n")


def traced(*arguments):
    """The exit status, the output and the messages; and the shortcuts that the run took."""
    done = run_optpy(*arguments, check=False, env={**os.environ, "OPTPY_TRACE": "1"})
    lines = done.stderr.splitlines()
    route = [line.removeprefix("optpy: trace: ") for line in lines if "optpy: trace: " in line]
    messages = [line for line in lines if "optpy: trace: " not in line]
    return (done.returncode, done.stdout, messages), route


def large_file(tmp_path, text):
    path = tmp_path / "large.ll"
    path.write_text(text.replace("@note", PADDING + "@note"))
    return path


@pytest.mark.parametrize("passes", ["dse,globaldce", "verify"])
@pytest.mark.parametrize(("old", "new", "is_used"), EDITS.values(), ids=EDITS)
def test_the_result_is_that_of_the_plain_route(tmp_path, passes, old, new, is_used):
    flags = ["-p", passes, "-stats", "-why-live=*", large_file(tmp_path, PRINTED.replace(old, new))]
    early, route = traced(*flags, "-j2")
    assert ("early run" if is_used else "early run discarded") in route
    assert traced(*flags, "-j1") == (early, [])
    assert early[0] == 0


def test_invalid_code_is_refused_even_if_it_is_dead(tmp_path):
    path = large_file(tmp_path, PRINTED.replace("%a = add i32 %x", "%a = add i32 %b"))
    (status, output, messages), _ = traced("-globaldce", path, "-j2")
    assert (status, output) == (1, "")
    assert "does not dominate" in messages[0]


@pytest.mark.parametrize(
    ("ending", "status", "route"),
    [
        ("", 0, "early run"),
        ("\n!llvm.used.conditional = !{!0}\n\n!0 = !{i32 1}\n", 1, "early run discarded"),
    ],
)
def test_what_the_child_finds_in_the_input_is_said_once(tmp_path, ending, status, route):
    text = PRINTED.replace("\n\n@note", '\ntarget triple = "kalimba"\n\n@note') + ending
    flags = ["-globaldce", large_file(tmp_path, text)]
    early, taken = traced(*flags, "-j2")
    assert (early[0], taken) == (status, [route])
    assert sum("no data layout is known" in line for line in early[2]) == 1
    assert traced(*flags, "-j1") == (early, [])


@pytest.mark.parametrize(
    ("flag", "route"), [("-j8", ["early run"]), ("-print-changed", []), ("-instcombine", [])]
)
def test_which_flags_allow_an_early_run(tmp_path, flag, route):
    assert traced("-j2", "-globaldce", flag, large_file(tmp_path, PRINTED))[1] == route


def test_standard_input_gets_an_early_run(tmp_path):
    text, env = large_file(tmp_path, PRINTED).read_text(), {**os.environ, "OPTPY_TRACE": "1"}
    assert run_optpy("-j2", "-globaldce", input=text, env=env).stderr == "optpy: trace: early run\n"


def many_functions():
    """Dead stores everywhere; some edits also need a new declaration, or a new node."""
    bodies = [
        "store i8 0, ptr %p\n store i8 1, ptr %p\n ret ptr %p",
        "ret ptr %p",
        "call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 32, i1 false)\n"
        " store i64 1, ptr %p\n ret ptr %p",
        "%m = call ptr @malloc(i64 8)\n"
        " call void @llvm.memset.p0.i64(ptr %m, i8 0, i64 8, i1 false)\n ret ptr %m",
    ]
    functions = [
        f"define ptr @f{n}(ptr %p) {{\n {bodies[3 if n % 97 == 96 else n % 3]}\n}}\n"
        for n in range(600)
    ]
    declared = 'declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)\n'
    return str(optpy.parse(PADDING + declared + "".join(functions)))


@pytest.mark.parametrize(("flag", "expected_route"), [("-j2", ["early run"]), ("-j1", [])])
def test_a_large_module_in_the_inputs_syntax(tmp_path, flag, expected_route):
    path = tmp_path / "many.ll"
    path.write_text(many_functions())
    (_, given, _), route = traced("-dse", "-output-syntax=input", path, flag)
    assert route == expected_route
    assert essence(run_optpy(input=given).stdout) == essence(run_optpy("-dse", path).stdout)


@pytest.mark.parametrize("passes", ["dse", "dce,deadargelim,dse"])
def test_new_declarations_and_statistics_come_from_the_child(tmp_path, passes):
    path = tmp_path / "many.ll"
    path.write_text(many_functions())
    result, route = traced("-p", passes, "-stats", path, "-j2")
    assert route[1:] == ["early run"]
    assert traced("-p", passes, "-stats", path, "-j1") == (result, [])


@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [
        ("-dse", True),
        ("-globaldce -mem2reg", True),
        ("-dce -disable-output", True),
        ("-dse -globaldce", False),
        ("-passes=function(dce,dse)", False),
        ("-dse -aggressive", False),
        ("-dse -output-syntax=llvm-19", False),
        ("-dse -pass-remarks=dse", False),
    ],
)
@pytest.mark.parametrize("opening", ["", "; No early run.\n"])
def test_which_runs_share_functions(tmp_path, flags, is_shared, opening):
    (status, *_), route = traced("-j2", *flags.split(), large_file(tmp_path, opening + PRINTED))
    assert (status, any(each.startswith("shared ") for each in route)) == (0, is_shared)


def test_the_comparison_covers_every_byte_after_the_first_line():
    text = "; first\n" + "x" * 200_000
    canonical = text.replace("first", "another").encode()
    assert is_same_text(text, canonical)
    for place in (8, (1 << 16) + 6, (1 << 16) + 7, len(text) - 1):
        assert not is_same_text(f"{text[:place]}y{text[place + 1 :]}", canonical)
    assert not is_same_text(text[:-1], canonical)
    assert not is_same_text(text, canonical[:-1])
