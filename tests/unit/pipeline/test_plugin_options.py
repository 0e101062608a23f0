"""A plugin's options and debug counters work as ours do, and so do passes given as objects."""

import pytest
from support import run_optpy

import optpy
from optpy import ir
from optpy.analysis import DominatorTree, MemoryQueries

TEXT = "@g = global i8 0\ndefine void @f() { ret void }\ndefine void @h() { ret void }"
PLUGIN = """
import optpy

@optpy.function_pass(
    "show",
    options={
        "show-loud": optpy.Option(False, "Shout."),
        "show-limit": optpy.Option(3),
        "show-word": optpy.Option("plain"),
        "show-more": optpy.Option(()),
    },
    counters=["show-one"],
)
def show(function, context):
    if context.should_execute("show-one"):
        print(function.name, *(context.option(f"show-{n}") for n in "loud limit word more".split()))
"""


@pytest.fixture
def with_plugin(tmp_path):
    def run(*flags, source=PLUGIN, **options):
        (tmp_path / "plugin.py").write_text(source)
        return run_optpy(*flags, "-load-pass-plugin", tmp_path / "plugin.py", input=TEXT, **options)

    return run


def test_defaults(with_plugin):
    assert with_plugin("-show").stderr == "f False 3 plain ()\nh False 3 plain ()\n"


def test_flags_and_a_counter(with_plugin):
    flags = "-show-loud -show-limit 7 -show-word=w -show-more=a -show-more=b -show"
    done = with_plugin(*flags.split(), "-debug-counter=show-one=1")
    assert done.stderr == "h True 7 w ('a', 'b')\n"


def test_mistakes_and_help(with_plugin):
    assert "Invalid value" in with_plugin("-show-limit=x", check=False).stderr
    assert "did you mean '-show-loud'" in with_plugin("-show-lout", check=False).stderr
    assert "Shout." in with_plugin("-help").stdout


def test_an_option_of_ours_cannot_be_declared_again():
    with pytest.raises(optpy.PipelineError, match="is taken"):
        optpy.module_pass("clash", options={"enable-vfe": optpy.Option(True)})(print)


@pytest.mark.parametrize("name", ["stats", "p", "dse", "instcombine", "show"])
def test_an_option_cannot_take_the_name_of_a_flag_or_a_pass(with_plugin, name):
    done = with_plugin("-show", source=PLUGIN.replace("show-word", name), check=False)
    assert (done.returncode, f"-{name} is taken" in done.stderr) == (2, True)


def test_a_number_may_be_negative(with_plugin):
    assert with_plugin("-show", "-show-limit", "-1").stderr.startswith("f False -1 ")


def test_fail_if_changed_names_a_pass_that_returns_nothing(with_plugin):
    source = "import optpy\noptpy.module_pass('quiet-edit')(lambda m, c: m['g'].erase())"
    done = with_plugin("-quiet-edit", "-fail-if-changed", source=source, check=False)
    assert (done.returncode, "quiet-edit: changed the module" in done.stderr) == (1, True)


def test_a_plugin_wins_over_a_pass_that_we_added_later(with_plugin):
    source = "import optpy\noptpy.module_pass('lower-virtual-calls')(lambda m, c: print('theirs'))"
    assert with_plugin("-lower-virtual-calls", source=source).stderr == "theirs\n"


def test_run_takes_passes_as_objects():
    seen = []

    @optpy.module_pass("first-of-two", options={"first-limit": optpy.Option(1)})
    def first(module, context):
        seen.append(context.limit("first-limit"))

    optpy.module_pass("first-of-two")(print)
    optpy.run(optpy.parse(TEXT), first)
    result = optpy.run(optpy.parse(TEXT), [first, "internalize"], options={"first_limit": 5})
    assert (seen, result.changed_by) == ([1, 5], ("internalize",))
    with pytest.raises(optpy.PipelineError, match="function_pass"):
        optpy.run(optpy.parse(TEXT), print)


EDITS = {
    "linkage": lambda module: setattr(module["g"], "linkage", "internal"),
    "erasure": lambda module: module["g"].erase(),
    "addition": lambda module: module.add(ir.GlobalVariable("new", ir.I8)),
    "triple": lambda module: setattr(module, "triple", "x86_64"),
    "node": lambda module: module.named_metadata["n"][0].set_operand(0, "new"),
    "nothing": lambda module: module["f"].instructions(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_pass_that_forgets_to_say_that_it_changed_something(edit):
    @optpy.module_pass("forgetful")
    def forgetful(module, context):
        EDITS[edit](module)

    module = optpy.parse(TEXT + '\n!n = !{!0}\n!0 = !{!"old"}')
    assert optpy.run(module, forgetful).changed is (edit != "nothing")


def test_an_edit_that_leaves_the_cfg_alone_keeps_its_analyses():
    module = optpy.parse("define void @f() {\n%a = alloca i8\nbr label %b\nb:\nret void\n}")
    function, context = module["f"], optpy.Context(module)
    tree, memory = (context.analysis(each, function) for each in (DominatorTree, MemoryQueries))
    function.entry.first.erase()
    assert context.analysis(DominatorTree, function) is tree
    assert context.analysis(MemoryQueries, function) is not memory
    function.entry.terminator.erase()
    function.entry.append(ir.Unreachable())
    assert not context.analysis(DominatorTree, function).is_reachable(function.blocks[1])


@pytest.mark.parametrize("flags", [(), ("-show",)])
def test_an_option_may_imply_its_pass(with_plugin, flags):
    source = PLUGIN.replace('"Shout."', 'implies="show"')
    assert with_plugin(*flags, "-show-loud", source=source).stderr.count("True") == 2
    assert with_plugin("-show-limit=1", source=source).stderr == ""
