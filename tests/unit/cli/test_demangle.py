"""`-demangle`, and asking `-why-live` about C++."""

import os
import pty
import re
import subprocess

import pytest
import yaml
from support import OPTPY, run, run_optpy, tool

import optpy

# It demangles to `a"<{|\n\(int)`.
HOSTILE = '@"_Z7a\\22<{|\\0A\\5Ci"'
MODULE = f"""
define internal void @_ZNK3geo5Shape4areaEv(ptr %p) {{
  store i32 0, ptr %p
  store i32 1, ptr %p
  ret void
}}
define internal void @_ZN3BoxIiEixEPc() {{
  ret void
}}
define internal void {HOSTILE}() {{
  call void @_ZN3BoxIiEixEPc()
  ret void
}}
define void @main(ptr %p) {{
  call void @_ZNK3geo5Shape4areaEv(ptr %p)
  ret void
}}
"""
QUESTIONS = ["-why-live=*area*", "-pass-remarks=.", "-summary", "-fail-if-changed"]


def why(capsys, pattern, text=MODULE, pipeline="globaldce", **options):
    optpy.run(optpy.parse(text), pipeline, options={"why-live": [pattern], **options})
    return capsys.readouterr().err


@pytest.mark.parametrize(
    "pattern", ["geo::Shape::area() const", "geo::Shape::area", "Shape::area", "area", "Shape::*"]
)
def test_why_live_matches_source_names(pattern, capsys):
    assert re.findall(r"^\S+", why(capsys, pattern), re.M) == ["@_ZNK3geo5Shape4areaEv"]


@pytest.mark.parametrize("pattern", ["Box::operator[]", "Box<int>::operator[](char*)"])
def test_a_source_name_is_not_taken_for_a_glob(pattern, capsys):
    assert why(capsys, pattern).startswith("@_ZN3BoxIiEixEPc is removed")


def test_a_misspelt_source_name(capsys):
    with pytest.warns(optpy.OptpyWarning, match="did you mean 'geo::Shape::area'"):
        assert why(capsys, "Shape::aera") == ""


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_pipe_gets_source_names_only_on_request(question):
    flags = ["-globaldce", "-dse", question, "-disable-output"]
    assert "_ZN" in run_optpy(*flags, input=MODULE, check=False).stderr
    said = run_optpy(*flags, "-demangle", input=MODULE, check=False).stderr
    assert "_Z" not in said and ("Shape::area() const" in said or "operator[](char*)" in said)


@pytest.mark.parametrize(("flags", "name"), [([], "Shape::area()"), (["-demangle=false"], "_ZNK")])
def test_a_terminal_gets_source_names_but_files_do_not(flags, name, tmp_path):
    ours, theirs = pty.openpty()
    command = [OPTPY, "-dse", "-why-live=area", "-pass-remarks-output=r", "-disable-output", *flags]
    environment = {"NO_COLOR": "1", "TERM": "xterm"}
    options = {"stderr": theirs, "cwd": tmp_path, "env": environment, "timeout": 60}
    subprocess.run(command, input=MODULE.encode(), check=True, **options)
    assert name in os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "_ZNK3geo" in (tmp_path / "r").read_text()


def test_source_names_stay_text_in_yaml_and_dot(tmp_path):
    passes = "-passes=dot-liveness,dot-cfg,globaldce"
    flags = [passes, "-demangle", "-pass-remarks-output=r", "-disable-output"]
    run_optpy(*flags, input=MODULE, cwd=tmp_path)
    remarks = yaml.load_all((tmp_path / "r").read_text(), yaml.BaseLoader)
    assert 'a"<{|\n\\(int)' in [remark["Function"] for remark in remarks]
    pictures = sorted(tmp_path.glob("*.dot"))
    drawn = [run(tool("dot"), "-Tsvg", path) for path in pictures]
    assert len(pictures) == 5 and not any(done.stderr or "_Z" in done.stdout for done in drawn)
    assert "a&quot;&lt;{|\\0A\\(int)" in drawn[-1].stdout


def test_only_the_name_that_was_asked_for_may_fill_the_screen():
    name = "_ZNSt6vectorIS_IS_IS_IS_IiSaIiEESaIS1_EESaIS3_EESaIS5_EESaIS7_EE4dataE"
    text = f"@root = global ptr @{name}\n@{name} = internal global i8 0"
    said = run_optpy("-why-live=vector::data", "-demangle", input=text).stderr.splitlines()
    assert said[0].count("std::allocator") > 5 and said[3] == "  std::vector<...>::data"


SHAPES = """
struct Shape {
  virtual int area() { return 1; }
  virtual int unused() { return 2; }
  virtual int direct() { return 3; }
};
int main() { Shape *volatile shape = new Shape; return shape->area() + shape->Shape::direct(); }
"""


def test_the_advice_about_virtual_functions_works(capsys):
    def compiled(*flags):
        arguments = ["-xc++", "-S", "-emit-llvm", *flags, "-o", "-", "-"]
        return run(tool("clang-22"), *arguments, input=SHAPES).stdout

    plain = compiled()
    assert "elimination" not in why(capsys, "Shape::direct", plain)
    advice = why(capsys, "Shape::unused", plain)
    prepared = compiled(*re.search(r"-flto .*", advice)[0].split())
    pipeline = re.search(r"-passes='(.*)'", advice)[1]
    roots = {"internalize-public-api-list": ["main"]}
    assert "is removed" in why(capsys, "Shape::unused", prepared, pipeline, **roots)
    assert "elimination" not in why(capsys, "Shape::area", prepared, pipeline, **roots)

    assert "elimination" not in why(capsys, "Shape::area", prepared)
    advice = why(capsys, "Shape::unused", prepared)
    assert "-flto" not in advice
    pipeline = re.search(r"-passes='(.*)'", advice)[1]
    assert "is removed" in why(capsys, "Shape::unused", prepared, pipeline)
    assert "leave out" in why(capsys, "Shape::unused", prepared, pipeline, **{"enable-vfe": False})
