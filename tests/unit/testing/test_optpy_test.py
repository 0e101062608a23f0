"""The runner: what tests have at hand, what a run reports, and what it leaves behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import OPTPY, run

OPTPY_TEST = Path(OPTPY).with_name("optpy-test")
MODULE = "@dead = internal global i32 0\n@live = global i32 1\n"
PASSING = "; RUN: true\n"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def optpy_test(*arguments, **options):
    return run(OPTPY_TEST, *arguments, check=False, **options)


def verdicts(done):
    lines = [line.split() for line in done.stdout.splitlines() if line.endswith(")")]
    return {words[3]: words[0].rstrip(":") for words in lines if words[2:3] == ["::"]}


def script(*commands):
    return "".join(f"; RUN: {command}\n" for command in commands) + MODULE


CRASH = "sh -c 'kill -KILL $$'"
CONTINUED = script("optpy %s \\", "| FileCheck %s", "true") + "; CHECK: @live\n"
CASES = {
    "pipe.ll": ("PASS", script("optpy -globaldce %s | FileCheck %s") + "; CHECK-NOT: @dead\n"),
    "opt-writes-bitcode.ll": ("PASS", script("opt < %s > %t", "head -c2 %t | grep BC")),
    "paths.ll": ("PASS", script("optpy %S/Inputs/one.ll -o %t.ll", "cmp %p/paths.ll %s")),
    "not.ll": ("PASS", script("not optpy -no-such-pass %s")),
    "not-of-success.ll": ("FAIL", script("not optpy %s")),
    "not-of-crash.ll": ("FAIL", script(f"not {CRASH}")),
    "not-in-a-shell.ll": ("PASS", script("sh -c 'not false && ! not true && ! not no-such'")),
    "crash.ll": ("PASS", script(f"not --crash {CRASH}")),
    "crash-of-failure.ll": ("FAIL", script("not --crash false")),
    "count.ll": ("PASS", script("optpy %s | grep global | count 2", "true | count 0")),
    "miscount.ll": ("FAIL", script("optpy %s | grep global | count 1")),
    "early-in-pipe.ll": ("FAIL", script("optpy %t.missing | count 0")),
    "xfail.ll": ("XFAIL", "; XFAIL: *\n" + script("false")),
    "xpass.ll": ("XPASS", "; XFAIL: *\n" + PASSING),
    "requires.ll": ("UNSUPPORTED", "; REQUIRES: clang-1\n" + script("false")),
    "feature.ll": ("PASS", "; REQUIRES: llvm-as-99\n" + PASSING),
    "no-run-line.ll": ("UNRESOLVED", MODULE),
    "crlf.ll": ("PASS", CONTINUED.replace("\n", "\r\n")),
    "cr.ll": ("PASS", CONTINUED.replace("\n", "\r")),
    "cr-miss.ll": ("FAIL", (CONTINUED + "; CHECK: @absent\n").replace("\n", "\r")),
    "cr-requires.ll": ("UNSUPPORTED", "; RUN: false\r; REQUIRES: clang-1\r"),
    "deep/other.test": ("PASS", PASSING),
}


@pytest.mark.parametrize("mode", ["--filecheck=auto", "--filecheck=pypi", "--cold"])
def test_verdicts_without_configuration(tmp_path, mode):
    files = {name: text for name, (_, text) in CASES.items()}
    suite = write(tmp_path / "my été" / "suite", {**files, "Inputs/one.ll": MODULE, "a.txt": ""})
    write(tmp_path, {"bin/llvm-as-99": "", "tmp/.keep": ""})
    (tmp_path / "bin/llvm-as-99").chmod(0o755)
    before = sorted(tmp_path.rglob("*"))
    path = f"{tmp_path}/bin{os.pathsep}{os.defpath}"
    done = optpy_test(mode, suite, env={**os.environ, "PATH": path, "TMPDIR": f"{tmp_path}/tmp"})
    assert verdicts(done) == {name: verdict for name, (verdict, _) in CASES.items()}, done.stdout
    assert done.returncode == 1
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("filecheck", ["auto", "pypi"])
def test_a_failure_shows_command_check_and_output(tmp_path, filecheck):
    text = script("optpy %s | FileCheck %s") + "; CHECK: @dead\n; CHECK-NEXT: @live = global i8\n"
    shown = optpy_test("--filecheck", filecheck, write(tmp_path, {"t.ll": text})).stdout
    assert f"optpy {tmp_path}/t.ll | FileCheck" in shown
    assert "t.ll:5" in shown
    assert "@live = global i8" in shown
    assert "@live = global i32 1" in shown


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["empty"], "found no test in empty"),
        (["full", "empty"], "found no test in empty"),
        (["full", "typo"], "typo does not exist"),
        (["full", "--filter=nothing"], "did not match"),
        (["full", "--shard=3/2"], "is not N/M"),
        (["full", "-Dfilecheck=mine"], "is not one of"),
        ([], "name a test"),
    ],
)
def test_finding_no_test_and_bad_usage_fail(tmp_path, arguments, complaint):
    write(tmp_path, {"full/t.ll": PASSING, "empty/readme.txt": ""})
    done = optpy_test(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr


def test_selection_and_junit(tmp_path):
    write(tmp_path, {"a.ll": PASSING, "b.ll": script("false"), "c.ll": PASSING, "d.c": PASSING})
    named = optpy_test("d.c", "a.ll", "./a.ll", cwd=tmp_path)
    assert (verdicts(named), named.returncode) == ({"a.ll": "PASS", "d.c": "PASS"}, 0)
    assert verdicts(optpy_test("--filter", r"c\.ll", tmp_path)) == {"c.ll": "PASS"}
    assert verdicts(optpy_test("--shard", "1/2", tmp_path)).keys() == {"a.ll", "c.ll"}
    optpy_test("--shard", "2/2", "--junit-xml", tmp_path / "new/r.xml", tmp_path)
    (case,) = ElementTree.parse(tmp_path / "new/r.xml").iter("testcase")
    assert (case.get("name"), case[0].tag) == ("b.ll", "failure")


def test_fail_unsupported_and_work_dir(tmp_path):
    files = {"a.ll": "; REQUIRES: clang-1\n" + PASSING, "b.ll": script("optpy %s -o %t")}
    suite = write(tmp_path / "suite", files)
    done = optpy_test("--fail-unsupported", "--work-dir", tmp_path / "kept", suite)
    assert (verdicts(done), done.returncode) == ({"a.ll": "UNRESOLVED", "b.ll": "PASS"}, 1)
    assert len(list((tmp_path / "kept").rglob("b.ll.tmp"))) == 1


def test_a_suite_keeps_its_own_configuration(tmp_path):
    config = (
        "import lit.formats\nconfig.name = 'theirs'\nconfig.suffixes = ['.ir']\n"
        "config.test_format = lit.formats.ShTest()\nconfig.substitutions.append(('%two', '2'))\n"
    )
    files = {"lit.cfg.py": config, "t.ir": script("opt -S %s | grep global | count %two")}
    assert verdicts(optpy_test(write(tmp_path, files))) == {"t.ir": "PASS"}


LOCAL_CONFIG = "config.unsupported = {!r} not in config.root.targets\n"
SHOW_PATH = "%python -c \"import os; print(os.environ.get('PYTHONPATH'))\""
LLVM_STYLE = {
    "X86/t.ll": ("PASS", PASSING),
    "Z80/deep/t.ll": ("UNSUPPORTED", PASSING),
    "triple/t.ll": ("PASS", "; REQUIRES: target-is-known\n" + PASSING),
    "registered.ll": ("PASS", "; REQUIRES: amdgpu-registered-target, default_triple\n" + PASSING),
    "unregistered.ll": ("UNSUPPORTED", "; REQUIRES: z80-registered-target\n" + PASSING),
    "target.ll": ("UNSUPPORTED", "; UNSUPPORTED: target={{.+-.+-.+}}\n" + PASSING),
    "other-target.ll": ("PASS", "; UNSUPPORTED: target=z80{{.*}}\n" + PASSING),
    "asserts.ll": ("UNSUPPORTED", "; REQUIRES: asserts\n" + PASSING),
    "errc.ll": ("PASS", script("not optpy %t.missing 2>&1 | grep %errc_ENOENT")),
    "suffixes.ll": ("PASS", script("echo a%shlibext%exeext | grep -E '^a.(so|dylib)$'")),
    "search-path.ll": (
        "PASS",
        script(
            "diff %s %s",
            f"cat %s > %t && {SHOW_PATH} | grep -x /given",
            "export PYTHONPATH=/exported",
            f"cat /dev/null | {SHOW_PATH} | grep -x /exported",
        ),
    ),
}


@pytest.mark.parametrize(
    "config",
    [
        None,
        "import lit.formats\nconfig.suffixes = ['.ll']\nconfig.test_format = lit.formats.ShTest()",
        "from optpy.testing import configure\nconfigure(config, lit_config)",
    ],
    ids=["none", "own", "configure"],
)
def test_a_suite_as_llvm_has_them(tmp_path, config):
    files = {name: text for name, (_, text) in LLVM_STYLE.items()}
    files |= {f"{name}/lit.local.cfg": LOCAL_CONFIG.format(name) for name in ("X86", "Z80")}
    files["triple/lit.local.cfg"] = (
        "if f'target={config.root.target_triple}' in config.available_features:\n"
        "    config.available_features.add('target-is-known')\n"
    )
    suite = write(
        tmp_path / "a b" / "suite", {**files, **({"lit.cfg.py": config} if config else {})}
    )
    done = optpy_test(suite, env={**os.environ, "PYTHONPATH": "/given"})
    assert verdicts(done) == {name: each[0] for name, each in LLVM_STYLE.items()}, done.stdout
    assert list(verdicts(optpy_test(suite / "Z80/deep")).values()) == ["UNSUPPORTED"]


def test_a_suite_may_name_its_own_targets(tmp_path):
    config = (
        "from optpy.testing import configure\nconfig.target_triple = 'avr'\n"
        "config.targets_to_build = 'AVR'\nconfigure(config, lit_config)\n"
    )
    needs = "; REQUIRES: target=avr, avr-registered-target, !x86-registered-target, !native\n"
    done = optpy_test(write(tmp_path, {"lit.cfg.py": config, "t.ll": needs + PASSING}))
    assert verdicts(done) == {"t.ll": "PASS"}


@pytest.mark.parametrize("mode", ["--filecheck=auto", "--cold"])
def test_timeout(tmp_path, mode):
    done = optpy_test(mode, "--timeout=1", write(tmp_path, {"t.ll": script("sleep 600 | optpy")}))
    assert (verdicts(done), done.returncode) == ({"t.ll": "TIMEOUT"}, 1)


@on_linux
def test_junit_is_well_formed_for_any_name_and_output(tmp_path):
    printing = script(r"printf 'a]]\033>b\357\277\276c\351'", "false")
    names = ["caf\udce9.ll", "esc\x1b.ll", "not\ufffe.ll", '<&"é.ll']
    suite = write(tmp_path / "\udce9\x1b", dict.fromkeys(names, printing))
    done = optpy_test("--junit-xml", tmp_path / "r.xml", suite)
    assert done.returncode == 1
    cases = list(ElementTree.parse(tmp_path / "r.xml").iter("testcase"))
    shown = {r"caf\xe9.ll", r"esc\x1b.ll", r"not\ufffe.ll", '<&"é.ll'}
    assert {case.get("name") for case in cases} == shown
    assert all(r"a]]\x1b>b\ufffec" in case[0].text for case in cases)


def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['lit'] = None; from optpy.testing import main; main()"
    done = run(sys.executable, "-c", program, "tests", check=False)
    assert done.returncode == 2
    assert "optpy[test]" in done.stderr


def test_a_closed_pipe_ends_the_run(tmp_path):
    write(tmp_path, {"a.ll": script("sh %S/wait"), "wait": "until [ -e $0.over ]; do :; done"})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    runner = subprocess.Popen(
        [OPTPY_TEST, tmp_path], env={"PYTHONUNBUFFERED": "1", "PATH": os.defpath}, **pipes
    )
    runner.stdout.readline()
    runner.stdout.close()
    (tmp_path / "wait.over").touch()
    assert runner.wait(timeout=120) == 141
    assert b"Traceback" not in runner.stderr.read()


PLUGIN = """\
import atexit, sys
from optpy import module_pass
atexit.register(print, "fresh:", "optpy.passes.dse" not in sys.modules)
@module_pass("mine")
def mine(module, context):
    return False
"""
COMMANDS = [
    "optpy -globaldce -stats %s",
    "optpy -passes=instcombine,dse < %s",
    "opt %s | opt -S",
    "optpy < /dev/null",
    "optpy %S/Inputs/broken.ll",
    "optpy %S/Inputs/fatal.ll",
    "optpy -dce -no-such-flag",
    "optpy -mtriple=aarch64-linux-gnu -print-after-all -dce %s",
    "optpy -j2 %s %S/Inputs/broken.ll -output-dir %t.many",
    "optpy -load-pass-plugin %S/Inputs/plugin.py -mine %s",
    "env PYTHONIOENCODING=ascii optpy é.ll",
    "optpy é.ll",
    "mkdir sub && cd sub && umask 027 && optpy %s -o made && ls -l made | cut -c1-10",
]
FATAL = """\
define void @f() {
  %x = add i32 %x, 1
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
"""


def test_warm_and_cold_give_the_same(tmp_path):
    inputs = {"Inputs/broken.ll": "define", "Inputs/fatal.ll": FATAL, "Inputs/plugin.py": PLUGIN}
    tests = {f"t{index:02}.ll": script(command) for index, command in enumerate(COMMANDS)}
    write(tmp_path, {**inputs, **tests})

    def transcript(*flags):
        lines = optpy_test("-a", "-j1", *flags, tmp_path).stdout.splitlines()
        return [line for line in lines if line.startswith(("# |", "# error", "Exit Code"))]

    warm = transcript()
    assert warm == transcript("--cold")
    assert {"# | fresh: True", "# | -rw-r-----", "Exit Code: 2"} <= set(warm)


@on_linux
def test_only_a_crash_inside_llvm_repeats_a_test(tmp_path):
    files = {"Inputs/broken.ll": "define", "Inputs/fatal.ll": FATAL}
    for name in ("broken", "fatal"):
        files[f"{name}.ll"] = script(f"echo run >> %S/{name}.log", f"not optpy %S/Inputs/{name}.ll")
    assert set(verdicts(optpy_test(write(tmp_path, files))).values()) == {"PASS"}
    assert (tmp_path / "broken.log").read_text() == "run\n"
    assert (tmp_path / "fatal.log").read_text() == "run\nrun\n"


def test_update_records_only_the_repeated_run(tmp_path):
    test = script("not optpy %S/Inputs/fatal.ll 2>&1 | FileCheck %s")
    write(tmp_path, {"Inputs/fatal.ll": FATAL, "t.ll": test})
    assert verdicts(optpy_test("--update", tmp_path)) == {"t.ll": "UPDATED"}
    assert "Only PHI nodes" in (tmp_path / "t.ll").read_text()


@on_linux
def test_a_test_survives_the_death_of_the_warm_process(tmp_path):
    # The shell's parent is lit's worker, and the warm process is another child of that.
    killer = (
        "for p in $(cat /proc/$PPID/task/*/children); do\n"
        "  if grep -qa warm-server /proc/$p/cmdline; then kill -KILL $p; touch $0.done; fi\n"
        "done\n"
    )
    text = script("mkdir %t", "optpy %s", "sh %S/killer | count 0", "optpy %s | grep @live")
    done = optpy_test(write(tmp_path, {"t.ll": text, "killer": killer}))
    assert verdicts(done) == {"t.ll": "PASS"}, done.stdout
    assert (tmp_path / "killer.done").exists()


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [path.parent.name] * (word.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@on_linux
@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_run(tmp_path, stop):
    commands = ["optpy %s", "sh -c 'sleep 600 >/dev/null 2>&1 &'", "touch %S/begun"]
    write(tmp_path, {"t.ll": script(*commands, *["sleep 600 | optpy"] * bool(stop))})
    runner = subprocess.Popen(
        [OPTPY_TEST, tmp_path],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    if stop:
        wait_until((tmp_path / "begun").exists)
        assert len(processes_with(f"TMPDIR={tmp_path}")) >= 4
        runner.send_signal(stop)
    status = runner.wait()
    if stop == signal.SIGKILL:
        wait_until(lambda: not processes_with(f"TMPDIR={tmp_path}"))
    else:
        assert status == (128 + stop if stop else 0)
        assert processes_with(f"TMPDIR={tmp_path}") == []
    assert b"Traceback" not in runner.communicate()[1]
