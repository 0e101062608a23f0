"""What the system may do to a run: refuse memory, stack or descriptors, kill it, interrupt it."""

import os
import resource
import signal
import sys
from unittest import mock

import pytest
from support import OPTPY, ROOT, run, run_optpy

from optpy.native import NativeError, binding
from optpy.native.failure import explain_death
from optpy.native.pool import Helpers

MODULE = "@g = global i8 0\n"
MEGABYTE = 1 << 20


def limited(kind, soft, hard=None):
    return lambda: resource.setrlimit(kind, (soft, hard or soft))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.ll").write_text(MODULE)
    return tmp_path / "in.ll"


@pytest.mark.parametrize("hard", [8 * MEGABYTE, 65532 << 10])
def test_a_long_chain_of_metadata_needs_no_high_stack_limit(hard):
    chain = "".join(f"!{index} = !{{!{index + 1}}}\n" for index in range(100_000))
    done = run_optpy(
        input=f"!named = !{{!0}}\n{chain}!100000 = !{{}}\n",
        preexec_fn=limited(resource.RLIMIT_STACK, 8 * MEGABYTE, hard),
    )
    assert done.stdout.endswith("!100000 = !{}\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(
    ("megabytes", "module"),
    [
        pytest.param(100, MODULE, id="loading LLVM"),
        pytest.param(
            400,
            "@g = global <900000000 x i8> bitcast (<900000000 x i1> splat (i1 true) to i8)\n",
            id="inside LLVM",
        ),
    ],
)
def test_running_out_of_memory(megabytes, module):
    limit = limited(resource.RLIMIT_AS, megabytes * MEGABYTE)
    done = run_optpy(input=module, check=False, preexec_fn=limit)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith(": out of memory\n")
    assert "crashed" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_stack_leaves_room_under_a_memory_limit(path):
    assert MODULE in run_optpy(path, preexec_fn=limited(resource.RLIMIT_AS, 300 * MEGABYTE)).stdout


@pytest.mark.parametrize("method", ["text", "bitcode"])
def test_a_result_that_llvmlite_could_not_copy_is_not_an_empty_module(method, monkeypatch):
    monkeypatch.setattr(binding, "call", lambda *arguments: None)
    module = binding.ParsedModule.__new__(binding.ParsedModule)
    module.handle = None
    with pytest.raises(MemoryError):
        getattr(module, method)()


@pytest.mark.parametrize("descriptors", range(5, 11))
def test_running_out_of_descriptors(path, descriptors):
    done = run_optpy(path, check=False, preexec_fn=limited(resource.RLIMIT_NOFILE, descriptors))
    if done.returncode == 0:
        assert (MODULE in done.stdout, done.stderr) == (True, "")
    else:
        assert done.returncode == 1
        assert "too many open files" in done.stderr.lower()
        assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "last_words",
    [
        "LLVM ERROR: out of memory\nAllocation failed\n",
        "terminate called after throwing an instance of 'St9bad_alloc'\n  what():  std::bad_alloc",
        "\nMemoryError: ",
        "\nOSError: [WinError -529697949] Windows Error 0xe06d7363",
    ],
)
def test_last_words_of_a_process_without_memory(last_words):
    death = explain_death(-signal.SIGABRT, last_words)
    assert (death.stage, death.message) == ("system", "out of memory")


def test_a_name_in_the_module_is_not_taken_for_a_shortage():
    assert explain_death(-signal.SIGSEGV, "ptr @PyExc_MemoryError\n").stage == "crash"


def test_an_assertion_reads_the_same_on_every_system():
    reports = [
        "python: /work/IR.cpp:5: void f(): Assertion `a, b' failed.\n",
        "Assertion failed: a, b, file C:\\work\\IR.cpp, line 5\n",
    ]
    messages = {explain_death(3, report).message for report in reports}
    assert messages == {"Assertion `a, b' failed. (exit status 3)"}


@pytest.fixture
def helpers():
    helpers = Helpers()
    yield helpers
    helpers.stop()


def signal_while_starting(helpers, number):
    helper = helpers._submit(("targets.version", ()))
    os.kill(helper.process.pid, number)
    with mock.patch.object(helpers, "_submit", return_value=helper):
        return helpers.call("targets.version")


@pytest.mark.parametrize(
    ("number", "stage", "words"),
    [
        (signal.SIGKILL, "system", r"was killed \(SIGKILL, .* out of memory\)"),
        (signal.SIGTERM, "system", r"was killed \(Terminated"),
        (signal.SIGSEGV, "crash", "Segmentation fault"),
    ],
)
def test_a_signal_to_the_helper_is_named(helpers, number, stage, words):
    with pytest.raises(NativeError, match=words) as caught:
        signal_while_starting(helpers, number)
    assert caught.value.stage == stage
    assert helpers.call("targets.version").value


def test_a_helper_that_is_starting_ignores_ctrl_c(helpers):
    reply = signal_while_starting(helpers, signal.SIGINT)
    assert (reply.value[:3], reply.messages) == ("22.", "")


def interrupting(folder, module):
    """The options for a Python that gets Ctrl-C as it imports `module`."""
    (folder / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "def interrupt(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(interrupt)\n"
    )
    return {
        "env": {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])},
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        "check": False,
    }


@pytest.mark.parametrize("command", [[OPTPY], [sys.executable, "-m", "optpy"]])
@pytest.mark.parametrize("module", ["optpy.support.exports", "optpy.native", "optpy.cli.flags"])
def test_ctrl_c_during_start_up_ends_quietly(path, command, module):
    done = run(*command, path, **interrupting(path.parent, module))
    assert (done.returncode, done.stdout, done.stderr) == (-signal.SIGINT, "", "")


def test_the_library_leaves_ctrl_c_to_its_caller(tmp_path):
    program = "try: import optpy\nexcept KeyboardInterrupt: print('caught')"
    done = run(
        sys.executable, "-c", program, "optpy", **interrupting(tmp_path, "optpy.support.exports")
    )
    assert done.stdout == "caught\n"


def test_a_profiler_gets_to_write_its_results(path):
    done = run(sys.executable, "-m", "cProfile", "-m", "optpy", path, "-disable-output")
    assert "function calls" in done.stdout
