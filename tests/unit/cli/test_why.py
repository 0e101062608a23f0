"""Everything that answers "why?"."""

import itertools
import os
import pty
import random
import re
import subprocess

import pytest
import yaml
from support import OPTPY, ROOT, run, run_optpy, tool

import optpy
from optpy.analysis.globals.global_liveness import GlobalLiveness

DESCRIBED = ROOT / "tests/unit/inputs/debug_info.ll"
HOSTILE = "a\\22]/../[bold]{x}|<y>&amp;\\5C: #'\\0A\\FF"
MODULE = f"""
define internal void @"{HOSTILE}"(i32 %unused, ptr %p) {{
  store i32 0, ptr %p
  store i32 1, ptr %p
  ret void
}}
define internal void @dead() {{
  ret void
}}
define void @main(ptr %p, i1 %c) {{
  call void @"{HOSTILE}"(i32 1, ptr %p)
  br i1 %c, label %"{HOSTILE}", label %"{HOSTILE}"
"{HOSTILE}":
  ret void
}}
"""


def said(*flags):
    return run_optpy("-disable-output", *flags, input=MODULE).stderr


def on_terminal(*command, **environment):
    """All that a command writes to a terminal 80 columns wide."""
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLUMNS": "80", **environment}
    streams = dict.fromkeys(("stdout", "stderr"), theirs)
    with subprocess.Popen(list(map(str, command)), env=environment, **streams):
        os.close(theirs)
        chunks = []
        try:
            while chunk := os.read(ours, 1 << 16):
                chunks.append(chunk)
        except OSError:
            pass  # Linux's way of saying that the other side is closed.
    os.close(ours)
    return b"".join(chunks).decode(errors="replace")


@pytest.mark.parametrize("seed", range(30))
def test_chains_are_real_and_shortest(seed):
    choose = random.Random(seed)
    names = [f"g{n}" for n in range(25)]
    edges = {name: choose.sample(names, choose.randrange(3)) for name in names}
    comdats = {name: choose.randrange(3) for name in choose.sample(names, 6)}
    conditions = {name: choose.sample(names, 2) for name in choose.sample(names[2:], 5)}
    lines = [f"$c{n} = comdat any" for n in range(3)]
    for index, name in enumerate(names):
        calls = "".join(f"call void @{callee}()\n" for callee in edges[name])
        comdat = f"comdat($c{comdats[name]})" if name in comdats else ""
        lines.append(
            f"define {'internal' * (index > 1)} void @{name}() {comdat} {{\n{calls}ret void\n}}"
        )
    lines.append(
        f"@llvm.used = appending global [5 x ptr] [{', '.join(f'ptr @{n}' for n in conditions)}]"
    )
    for index, (name, (first, second)) in enumerate(conditions.items()):
        lines.append(f"!{index} = !{{ptr @{name}, i32 0, !{{ptr @{first}, ptr @{second}}}}}")
    module = optpy.parse("\n".join([*lines, "!llvm.used.conditional = !{!0, !1, !2, !3, !4}"]))

    def kinds(holder, held):
        tests = {
            "reference": held in edges[holder],
            "comdat": comdats.get(holder, -1) == comdats.get(held),
            "conditional": holder in conditions.get(held, ()),
        }
        return {kind for kind, is_edge in tests.items() if is_edge}

    distance, frontier = {"g0": 1, "g1": 1}, ["g0", "g1"]
    for holder in frontier:
        for held in names:
            if held not in distance and kinds(holder, held):
                distance[held] = distance[holder] + 1
                frontier.append(held)
    liveness = GlobalLiveness(module)
    assert {name for name in names if module[name] in liveness} == distance.keys()
    for name, length in distance.items():
        chain = liveness.chain(module[name])
        assert (len(chain), chain[0][1].kind) == (length, "linkage")
        for (holder, _), (held, reason) in itertools.pairwise(chain):
            assert reason.kind in kinds(holder.name, held.name)


def test_why_live_without_globaldce_removes_nothing():
    done = run_optpy("-why-live", "@dead", input=MODULE)
    assert done.stderr.startswith("@dead is removed:")
    assert "@dead" in done.stdout


def test_an_unknown_name_suggests_near_ones():
    assert "did you mean '@main'" in said("-globaldce", "-why-live=mian")
    assert "no global" not in said("-globaldce", "-globaldce", "-why-live=dead")


def test_remarks_name_the_function_and_the_line():
    text = DESCRIBED.read_text().replace("  ret", "  store i32 1, ptr %slot, !dbg !8\n  ret")
    remark = run_optpy("-dse", "-pass-remarks=d.e", input=text).stderr.splitlines()[0]
    assert remark.startswith("remark: sum.c:3:9: in @sum: ")
    assert not run_optpy("-dse", "-pass-remarks=other", input=text).stderr


def test_the_remarks_file_adds_up_to_the_statistics(tmp_path):
    path = tmp_path / "remarks.yaml"
    statistics = said("-p=globaldce,deadargelim,dse", "-stats", f"-pass-remarks-output={path}")
    documents = list(yaml.compose_all(path.read_text()))
    passed = [{k.value: v.value for k, v in d.value} for d in documents if d.tag == "!Passed"]
    for name in ("globaldce", "deadargelim", "dse"):
        counted = sum(map(int, re.findall(rf"(\d+) {name} +- ", statistics)))
        assert sum(remark["Pass"] == name for remark in passed) == counted > 0
    assert passed[-1]["Function"] == "a\"]/../[bold]{x}|<y>&amp;\\: #'\n\xff"
    counts = run(tool("llvm-remarkutil-22"), "count", "--parser=yaml", "--group-by=total", path)
    assert f"Total,{len(documents)}" in counts.stdout


def test_print_changed_shows_only_what_changed():
    shown = said("-globaldce", "-dse", "-verify", "-print-changed")
    assert shown.count("*** IR Dump After") == 2
    assert "; @dead is removed" in shown
    assert "@main" not in shown
    diff = said("-globaldce", "-dse", "-print-changed=diff")
    assert [line for line in diff.splitlines() if line[0] in "+-"][3:] == [
        "-  store i32 0, ptr %p, align 4"
    ]
    assert "store" not in said("-globaldce", "-dse", "-print-changed", "-filter-print-funcs=dead")


def test_bisect_numbers_as_opt_does():
    text = MODULE.replace(HOSTILE, "plain")
    flags = ["-S", "-passes=globaldce,function(dse,dce),verify,deadargelim", "-opt-bisect-limit=3"]
    ours, theirs = run_optpy(*flags, input=text), run(tool("opt-22"), *flags, input=text)
    assert ours.stderr == theirs.stderr
    assert "i32 %unused" in ours.stdout


def test_summary():
    rows = [line.split() for line in said("-globaldce", "-dse", "-summary").splitlines()]
    assert rows[2:7] == [
        ["(input)", "3", "0", "7", "2", "4"],
        ["globaldce", "2", "0", "6", "2", "4"],
        ["-1", "-1"],
        ["dse", "2", "0", "5", "1", "4"],
        ["-1", "-1"],
    ]
    assert any(row[-2:] == ["globaldce", "@dead"] for row in rows)


def test_pictures_keep_names_as_text(tmp_path):
    run_optpy("-dot-cfg", "-dot-liveness", input=MODULE, cwd=tmp_path)
    files = sorted(tmp_path.iterdir())
    assert [path.name for path in files[1:]] == [".dead.dot", ".main.dot", "liveness.dot"]
    for path in files[2:]:
        drawn = run(tool("dot"), "-Tsvg", path)
        assert not drawn.stderr
        assert "[bold]{x}|&lt;y&gt;&amp;amp;" in drawn.stdout
    assert "(dead)" in files[3].read_text()
    run_optpy("-dot-liveness", "-why-live=a*", input=MODULE, cwd=tmp_path)
    assert "@dead" not in files[3].read_text()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.ll").write_text(MODULE)
    return tmp_path / "in.ll"


def test_colour_only_on_a_terminal_and_never_from_markup(path):
    command = [OPTPY, "-globaldce", "-why-live=a*", "-stats", "-summary", "-disable-output", path]
    assert "\x1b[" not in run(*command).stderr
    assert "\x1b[36m" in on_terminal(*command)
    plain = on_terminal(*command, NO_COLOR="1")
    assert not re.search(r"\x1b\[[\d;]*m", plain)
    assert "[bold]" in plain


def test_a_terminal_gets_a_long_name_in_full_once(path):
    name = "_ZN" + "abc" * 20 + "3endEv"
    path.write_text(f"define void @{name}() {{\n ret void\n}}")
    shown = on_terminal(OPTPY, f"-why-live={name}", "-disable-output", path, NO_COLOR="1")
    assert (shown.count(name), shown.count("…"), shown.count("3endEv")) == (1, 1, 2)


def test_the_optnone_hint_and_the_bitcode_guard_are_for_terminals(path):
    path.write_text("define void @f() noinline optnone {\n ret void\n}")
    assert not run_optpy("-dse", path).stderr
    shown = on_terminal(OPTPY, "-dse", "-emit-bitcode", path, NO_COLOR="1")
    assert "nothing changed: 1 function is optnone" in shown
    assert "bitcode is not written to a terminal" in shown


def test_a_long_run_shows_progress(path):
    plugin = path.with_name("slow.py")
    plugin.write_text("import optpy, time\noptpy.module_pass('slow')(lambda *_: time.sleep(2))")
    assert "30%" in on_terminal(
        OPTPY, f"-load-pass-plugin={plugin}", "-slow", "-disable-output", path
    )
