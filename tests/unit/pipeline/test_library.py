import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run, run_optpy

import optpy

MODULE = """
define internal void @dead() {
  ret void
}
define i32 @answer() {
  %slot = alloca i32
  store i32 1, ptr %slot
  ret i32 42
}
"""
PLUGIN = '''
import optpy
from optpy import ir

@optpy.function_pass("shout")
def shout(function, context):
    """Put names in capitals."""
    function.name = function.name.upper() + "".join(context.parameter_values("suffix"))
    context.count("names shouted")
    return True

@optpy.function_pass("explode")
def explode(function, context):
    return {}["missing"]

@optpy.function_pass("unterminate")
def unterminate(function, context):
    function.entry.terminator.erase()
    return True

@optpy.module_pass("misalign")
def misalign(module, context):
    module["answer"].entry.first.align = 3
    return True
'''


def test_run_edits_in_place_and_reports():
    module = optpy.parse(MODULE)
    result = optpy.run(module, "globaldce,deadargelim,dse", remarks=True)
    assert result.changed_by == ("globaldce", "dse")
    assert result.statistics["globaldce"] == {"Number of functions removed": 1}
    assert result.remarks[0].message.startswith("removed @dead")
    assert "dead" not in module
    assert not optpy.run(module, "globaldce", options={"enable_vfe": False})


@pytest.mark.parametrize("name", ["m.ll", "m.bc"])
def test_save_and_load(tmp_path, name):
    optpy.save(optpy.parse(MODULE), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"BC") is name.endswith(".bc")
    assert [function.name for function in optpy.load(tmp_path / name)] == ["dead", "answer"]


def test_to_and_from_llvmlite():
    from llvmlite import binding, ir

    built = ir.Module()
    function = ir.Function(built, ir.FunctionType(ir.IntType(32), []), "seven")
    ir.IRBuilder(function.append_basic_block()).ret(ir.IntType(32)(7))
    assert "seven" in optpy.parse(binding.parse_assembly(str(built)))
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = optpy.parse(built)
    module.triple = binding.get_process_triple()
    machine = binding.Target.from_default_triple().create_target_machine()
    with binding.create_mcjit_compiler(optpy.to_llvmlite(module), machine) as engine:
        assert ctypes.CFUNCTYPE(ctypes.c_int)(engine.get_function_address("seven"))() == 7


def test_errors_have_positions():
    with pytest.raises(optpy.ParseError) as caught:
        optpy.parse("\n@g = oops", name="g.ll")
    assert (caught.value.path, caught.value.line, caught.value.column) == ("g.ll", 2, 6)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: optpy.load("no such file"), optpy.InputError),
        (lambda: optpy.parse(3), optpy.InputError),
        (lambda: optpy.run(optpy.parse(""), "nonsense"), optpy.PipelineError),
        (lambda: optpy.run(optpy.parse(""), "dse", options={"nonsense": 1}), optpy.PipelineError),
        (
            lambda: optpy.run(optpy.parse(""), "dse", options={"enable-vfe": "no"}),
            optpy.PipelineError,
        ),
    ],
)
def test_misuse(call, error):
    with pytest.raises(error):
        call()


def test_input_that_aborts_llvm_does_not_kill_the_host():
    fatal = (
        "define void @f() {\n %a = add i8 %a, 1\n ret void\n}\n"
        '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}'
    )
    with pytest.raises(optpy.VerifyError, match="Only PHI nodes"):
        optpy.parse(fatal)
    assert "answer" in optpy.parse(MODULE)


def test_threads():
    def work(number):
        module = optpy.parse(MODULE.replace("42", str(number)))
        optpy.run(module, "globaldce,dse")
        return f"ret i32 {number}\n" in str(module)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(24)))


def test_a_forked_host_gets_a_worker_of_its_own():
    program = (
        "import os, optpy\n"
        "optpy.parse('')\n"
        "child = os.fork()\n"
        "name = 'parent' if child else 'child'\n"
        "assert all(name in optpy.parse(f'@{name} = global i8 0') for _ in range(20))\n"
        "assert not child or os.waitpid(child, 0)[1] == 0\n"
    )
    assert not run(sys.executable, "-c", program).stderr


@pytest.fixture
def with_plugin(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    return lambda *flags: run_optpy(
        *flags, "-load-pass-plugin=plugin.py", input=MODULE, cwd=tmp_path, check=False
    )


def test_a_plugin_works_wherever_our_passes_do(with_plugin):
    done = with_plugin("-shout", "-passes=function(shout<suffix=!>)", "-stats", "-time-passes")
    assert 'define i32 @"ANSWER!"()' in done.stdout
    assert "4 shout - names shouted" in done.stderr
    assert "%  shout" in done.stderr
    assert "Put names in capitals." in with_plugin("-print-passes").stdout


def test_an_exception_in_a_plugin(with_plugin):
    done = with_plugin("-explode")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("optpy: error: pass 'explode' failed on @dead\nTraceback")
    assert done.stderr.count("File ") == 1
    assert done.stderr.endswith("KeyError: 'missing'\n")


@pytest.mark.parametrize("flags", [[], ["-verify-each"]])
@pytest.mark.parametrize(
    ("culprit", "line"), [("unterminate", "store i32 1"), ("misalign", "alloca i32, align 3")]
)
def test_the_pass_that_breaks_the_module_is_named(with_plugin, flags, culprit, line):
    done = with_plugin("-globaldce", f"-{culprit}", "-globaldce", *flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"pass '{culprit}' broke the module: in @answer: " in done.stderr
    assert line in done.stderr


def test_an_explicit_verify_names_the_pass_before_it(with_plugin):
    assert "pass 'misalign' broke" in with_plugin("-globaldce", "-misalign", "-verify").stderr


def test_a_plugin_cannot_take_one_of_our_names(tmp_path):
    (tmp_path / "p.py").write_text("import optpy\noptpy.module_pass('dse')(lambda m, c: False)")
    done = run_optpy(f"-load-pass-plugin={tmp_path / 'p.py'}", check=False)
    assert "one of our passes" in done.stderr


def test_an_installed_package_registers_through_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "loud.py").write_text(PLUGIN + "\nimport sys; print('loaded', file=sys.stderr)")
    info = tmp_path / "loud-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: loud\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[optpy.passes]\nshout = loud:shout\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "@ANSWER" in run_optpy("-shout", input=MODULE).stdout
    assert not run_optpy("-globaldce", input=MODULE).stderr


def test_a_fork_does_not_wait_for_what_another_thread_computes():
    program = """
import os, signal, threading, optpy
from optpy.asm.read.node_table import NodeTable

def remove_dead_global():
    optpy.run(optpy.parse("@dead = internal global i8 0"), "globaldce")

def linger(table, naming_globals=NodeTable.naming_globals):
    if threading.current_thread() is thread:
        is_inside.set()
        threading.Event().wait()
    return naming_globals(table)

NodeTable.naming_globals, is_inside = linger, threading.Event()
thread = threading.Thread(target=remove_dead_global, daemon=True)
thread.start()
assert is_inside.wait(60)
if os.fork() == 0:
    signal.alarm(60)
    remove_dead_global()
    os._exit(0)
print(os.wait()[1])
"""
    assert run(sys.executable, "-c", program).stdout == "0\n"
