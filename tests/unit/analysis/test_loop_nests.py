"""What the loop passes promise, on seeded random nests with both forms of metadata."""

import random

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.analysis.calls.memory_access import may_access_memory
from optpy.analysis.cfg.dominators import PostDominatorTree
from optpy.analysis.loops.loop_checks import loop_metadata_warnings
from optpy.analysis.loops.loop_info import LoopInfo
from optpy.analysis.loops.loop_metadata import (
    OLD_FORM,
    PARALLEL_ACCESSES,
    is_parallel,
    loop_attributes,
    loop_id,
)
from optpy.ir import I32, ConstantInt
from optpy.transforms.loop_attributes import LoopEditor

FUNCTIONS = 120
GROUPS = ["!1", "!2", "!3"]
INSTRUCTIONS = [
    "store i32 0, ptr %p",
    "store atomic i32 0, ptr %p release, align 4",
    "fence acquire",
    "call void @unknown()",
    "call void @pure()",
    'call void @pure() [ "deopt"() ]',
    "call void @unknown() memory(none)",
]


class Nests:
    """Writes a module. Loops share IDs and latches, and some latches disagree."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.nodes = ['!{!"llvm.loop.mustprogress"}'] + ["distinct !{}"] * len(GROUPS)
        self.lines = ["declare void @unknown()", "declare void @pure() memory(none)"]
        self.labels = 0
        for number in range(FUNCTIONS):
            self.ids = [self.new_id() for _ in range(self.rng.randint(1, 5))]
            self.lines += [f"define void @f{number}(ptr %p, i1 %c, i32 %n) {{", "entry:"]
            for _ in range(self.rng.randint(1, 2)):
                self.loop([])
            self.lines += ["ret void", "}"]
        self.lines += [f"!{number} = {node}" for number, node in enumerate(self.nodes)]
        self.text = "\n".join(self.lines) + "\n"

    def new_id(self):
        name = f"!{len(self.nodes)}"
        entries = [name] + ["!0"] * self.rng.randint(0, 1)
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            groups = ", ".join(self.rng.sample(GROUPS, self.rng.randint(1, 3)))
            entries.append(f'!{{!"{PARALLEL_ACCESSES}", {groups}}}')
        self.nodes.append(f"distinct !{{{', '.join(entries)}}}")
        return name

    def label(self):
        self.labels += 1
        return f"b{self.labels}"

    def attachment(self, kind, nodes):
        if len(nodes) == 1 and self.rng.random() < 0.7:
            return f", !{kind} {nodes[0]}"
        return f", !{kind} !{{{', '.join(nodes)}}}" if nodes else ""

    def instruction(self, around):
        rng = self.rng
        named = [node for _, node in around if node and rng.random() < 0.8]
        named += rng.sample(self.ids, rng.random() < 0.1)
        groups = rng.sample(GROUPS, rng.choice([0, 0, 1, 2]))
        self.lines.append(
            rng.choice(INSTRUCTIONS)
            + self.attachment(OLD_FORM, named if rng.random() < 0.8 else [])
            + self.attachment("llvm.access.group", groups)
        )

    def latch(self, around):
        rng = self.rng
        header, node = around[-1]
        node = rng.choice([*self.ids, None]) if rng.random() < 0.1 else node
        after = self.label()
        if rng.random() < 0.75:
            branch = f"br i1 %c, label %{header}, label %{after}"
        else:
            other = rng.choice(around)[0]
            branch = f"switch i32 %n, label %{after} [i32 0, label %{header} i32 1, label %{other}]"
        self.lines += [branch + (f", !llvm.loop {node}" if node else ""), f"{after}:"]

    def loop(self, outer):
        rng = self.rng
        header = self.label()
        around = [*outer, (header, rng.choice(self.ids) if rng.random() < 0.9 else None)]
        self.lines += [f"br label %{header}", f"{header}:"]
        for _ in range(rng.randint(0, 3)):
            roll = rng.random()
            if roll < 0.35 and len(around) < 4:
                self.loop(around)
            elif roll < 0.45:
                self.latch(around)
            else:
                self.instruction(around)
        self.latch(around)


@pytest.fixture(params=range(2))
def nests(request):
    return Nests(request.param).text


def definitions(module):
    return [function for function in module.functions if not function.is_declaration]


def facts(function):
    """For each header: whether its loop is parallel, its attributes, and its ID."""
    return {
        loop.header.name: (is_parallel(loop), loop_attributes(loop), loop_id(loop))
        for loop in LoopInfo(function).loops
    }


def parallelism(module):
    return {name: fact[0] for f in definitions(module) for name, fact in facts(f).items()}


def opt_prints(pipeline, text):
    done = run(tool("opt-22"), "-disable-output", f"-passes={pipeline}", input=text)
    return done.stderr + done.stdout


def random_graphs(seed):
    """Functions with unnamed blocks, irreducible cycles, endless loops and dead code."""
    rng = random.Random(seed)
    lines = []
    for number in range(300):
        count = rng.randint(2, 12)
        lines.append(f"define void @g{number}(i1 %c) {{")
        for block in range(count):
            near = min(block + 1, count - 1)
            a, b = (rng.choice([near, rng.randrange(1, count)]) for _ in range(2))
            ends = ["ret void", f"br label %{a}", f"br i1 %c, label %{a}, label %{b}"]
            lines += [f"{block}:", *rng.choices(ends, [1, 6, 8])]
        lines.append("}")
    return "\n".join(lines)


def test_print_loops_is_opts(nests, tmp_path):
    path = tmp_path / "nests.ll"
    path.write_text(nests + random_graphs(len(nests)))
    printed = run_optpy("-disable-output", "-passes=print<loops>", path).stderr
    assert printed == opt_prints("print<loops>", path.read_text())
    assert 0.2 < printed.count("Parallel Loop") / printed.count("Loop at") < 0.8


def test_post_dominator_roots_are_opts():
    text = random_graphs(0)
    lines = opt_prints("print<postdomtree>", text).splitlines()
    trees = map(PostDominatorTree, optpy.parse(text).functions)
    assert [[root.reference() for root in tree.roots] for tree in trees] == [
        line.split()[1:] for line in lines if line.startswith("Roots:")
    ]


@pytest.mark.parametrize(
    "pipeline", ["upgrade-loop-md", "merge-loop-ids", "upgrade-loop-md,merge-loop-ids"]
)
@pytest.mark.filterwarnings("ignore:.*orphaned")
def test_the_same_loops_are_parallel_afterwards(nests, pipeline):
    module = optpy.parse(nests)
    before = parallelism(module)
    optpy.run(module, pipeline)
    once = str(module)
    assert once != str(optpy.parse(nests))
    assert parallelism(optpy.parse(once)) == before
    assert (OLD_FORM in once) == ("upgrade" not in pipeline)
    optpy.run(module, pipeline)
    assert str(module) == once
    assert opt_prints("print<loops>", once) == opt_prints("print<loops>", nests)


def test_an_edit_changes_one_attribute_of_one_loop(nests):
    rng = random.Random(0)
    module = optpy.parse(nests)
    for function in definitions(module):
        editor = LoopEditor(function)
        was_clean = not loop_metadata_warnings(function)
        for step, loop in enumerate(rng.choices(editor.loops, k=4)):
            before = facts(function)
            was_parallel, attributes, old = before.pop(loop.header.name)
            action = rng.choice(["set", "set", "unset", "parallel", "serial"])
            if action == "set":
                attributes["count"] = (ConstantInt(I32, step),)
                editor.set(loop, "count", *attributes["count"])
            elif action == "parallel":
                editor.make_parallel([loop])
                attributes[PARALLEL_ACCESSES] = editor.get(loop, PARALLEL_ACCESSES)
            else:
                name = PARALLEL_ACCESSES if action == "serial" else "llvm.loop.mustprogress"
                attributes.pop(name, None)
                editor.unset(loop, name)
            after = facts(function)
            now_parallel, now_attributes, _ = after.pop(loop.header.name)
            assert after == before
            assert old is None or now_attributes == attributes
            if action == "parallel":
                assert now_parallel
            elif action == "serial":
                assert not now_parallel or not any(map(touches_memory, loop.blocks))
            elif old is not None:
                assert now_parallel == was_parallel
        assert not was_clean or not loop_metadata_warnings(function)
    assert parallelism(optpy.parse(str(module))) == parallelism(module)


def touches_memory(block):
    return any(map(may_access_memory, block))


def test_parallel_makes_every_loop_parallel_for_opt(nests):
    module = optpy.parse(nests)
    optpy.run(module, "annotate-loops<parallel>")
    once = str(module)
    optpy.run(module, "annotate-loops<parallel>")
    assert str(module) == once
    printed = opt_prints("print<loops>", once)
    assert printed.count("Parallel Loop at") == printed.count("Loop at") == len(parallelism(module))
