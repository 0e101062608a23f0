"""Aliasing on generated graphs of pointers: it is symmetric, and true in every execution."""

import itertools
from random import Random

import pytest

import optpy
from optpy.analysis.memory.aliasing import MAY_ALIAS, MUST_ALIAS, NO_ALIAS, PARTIAL_ALIAS
from optpy.analysis.memory.locations import AFTER, ANYWHERE, EXACT, Location
from optpy.analysis.memory.mod_ref import MemoryAnalysis

ITERATIONS = 3


class Graph:
    """A loop around two diamonds. Each pointer has a line of IR, and a rule for its value."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.bits = random.choice((8, 64))
        self.lines, self.rules = [], {}
        self.pointers = ["%p", "%p", "%a"]
        self._add_steps(2)
        outside = list(self.pointers)
        self.lines += ["br label %loop", "loop:", "PHIS"]
        self.carried = {f"%h{n}": random.choice(outside) for n in range(random.randint(1, 3))}
        self.pointers += self.carried
        for n in range(2):
            self._add_steps(2)
            self.lines += [f"br i1 %c{n}, label %l{n}, label %r{n}"]
            self.lines += [f"l{n}:", f"br label %j{n}", f"r{n}:", f"br label %j{n}", f"j{n}:"]
            for x, y in [self._pair() for _ in range(random.randint(1, 2))]:
                self._add(f"phi ptr [{x}, %l{n}], [{y}, %r{n}]", self._choice(f"%c{n}", x, y))
        self._add_steps(3)
        self.next = {name: random.choice(self.pointers) for name in self.carried}

    def text(self):
        phis = [
            f"{name} = phi ptr [{first}, %entry], [{self.next[name]}, %j1]"
            for name, first in self.carried.items()
        ]
        phis += [f"%c{n} = load volatile i1, ptr @input" for n in range(2)]
        body = "\n".join(self.lines).replace("PHIS", "\n".join(phis))
        return (
            f'target datalayout = "p:{self.bits}:{self.bits}"\n@input = external global i1\n'
            f"define void @f(ptr %p, i1 %c2, i8 %i) {{\nentry:\n%a = alloca i8, i8 %i\n{body}\n"
            "br label %loop\n}"
        )

    def executions(self):
        """The object and the offset of each pointer, at the end of each iteration."""
        random = self.random
        for _ in range(12):
            values = {"%p": ("p", 0), "%a": ("a", 0), "%i": random.randint(-9, 9)}
            values["%c2"] = random.random() < 0.5
            incoming = self.carried
            for _ in range(ITERATIONS):
                values |= {f"%c{n}": random.random() < 0.5 for n in range(2)}
                before, values = values, {k: v for k, v in values.items() if k[1] not in "hv"}
                for name, rule in itertools.islice(self.rules.items(), 2):
                    values[name] = before[name] = rule(values)
                values |= {name: before[source] for name, source in incoming.items()}
                for name, rule in self.rules.items():
                    values[name] = rule(values)
                yield values
                incoming = self.next

    def _pair(self):
        first = self.random.choice(self.pointers[-5:])
        return first, self.random.choice((first, self.random.choice(self.pointers)))

    def _choice(self, condition, x, y):
        return lambda values: values[x if values[condition] else y]

    def _moved(self, base, index):
        def rule(values):
            target, offset = values[base]
            return target, (offset + values.get(index, index)) % 2**self.bits

        return rule

    def _add_steps(self, count):
        for _ in range(count):
            x, y = self._pair()
            if self.random.random() < 0.4:
                condition = self.random.choice(("%c2", "%c0") if "loop:" in self.lines else ["%c2"])
                self._add(f"select i1 {condition}, ptr {x}, ptr {y}", self._choice(condition, x, y))
            else:
                index = self.random.choice((0, 2, 4, 8, -4, 62, 63, -63, 64, -128, "%i"))
                self._add(f"getelementptr i8, ptr {x}, i8 {index}", self._moved(x, index))

    def _add(self, text, rule):
        name = f"%v{len(self.rules)}"
        self.lines.append(f"{name} = {text}")
        self.rules[name] = rule
        self.pointers.append(name)


def locations_of(graph):
    memory = MemoryAnalysis(optpy.parse(graph.text())["f"])
    values = [*memory.function.arguments, *memory.function.instructions()]
    extents = [(EXACT, 1), (EXACT, 4), (EXACT, 4), (EXACT, 8), (AFTER, None), (ANYWHERE, None)]
    return memory.aliasing, {
        f"%{value.name}": Location(memory.pointers, value, *graph.random.choice(extents))
        for value in values
        if value.type.is_pointer
    }


@pytest.mark.parametrize("batch", range(4))
def test_answers_agree_with_their_mirror_images(batch):
    decided_through_merges = 0
    for seed in range(40 * batch, 40 * batch + 40):
        aliasing, locations = locations_of(Graph(seed))
        for (x, a), (y, b) in itertools.combinations(locations.items(), 2):
            assert aliasing.alias(a, b) == aliasing.alias(b, a), (seed, x, y)
            there, back = aliasing.distance(a, b), aliasing.distance(b, a)
            assert there == (None if back is None else -back), (seed, x, y)
            decided_through_merges += there is not None and a.object is not b.object
    assert decided_through_merges > 20


@pytest.mark.parametrize("batch", range(4))
def test_answers_hold_in_every_execution(batch):
    seen = set()
    for seed in range(40 * batch, 40 * batch + 40):
        graph = Graph(seed)
        aliasing, locations = locations_of(graph)
        executions, span = list(graph.executions()), 2**graph.bits
        for (x, a), (y, b) in itertools.combinations(locations.items(), 2):
            result, distance = aliasing.alias(a, b), aliasing.distance(a, b)
            seen.add(result)
            for values in executions if result != MAY_ALIAS or distance is not None else ():
                (first, start), (second, end) = values[x], values[y]
                if any(target == "a" and 2 * at >= span for target, at in (values[x], values[y])):
                    continue  # An access before the start of a stack slot is undefined.
                gap = (end - start) % span if first == second else None
                overlap = gap is not None and (gap < (a.size or 1) or span - gap < (b.size or 1))
                assert distance is None or distance % span == gap, (seed, x, y)
                assert result != MUST_ALIAS or gap == 0, (seed, x, y)
                assert result != NO_ALIAS or not overlap, (seed, x, y)
                assert result != PARTIAL_ALIAS or overlap, (seed, x, y)
    assert seen == {NO_ALIAS, MAY_ALIAS, PARTIAL_ALIAS, MUST_ALIAS}


def test_offsets_that_wrap_through_several_selects():
    lines = ["%s0 = getelementptr i8, ptr %p, i8 0"]
    for n in range(3):
        lines.append(f"%g{n} = getelementptr i8, ptr %s{n}, i8 52")
        lines.append(f"%s{n + 1} = select i1 %c, ptr %g{n}, ptr %g{n}")
    lines += ["%x = getelementptr i8, ptr %s3, i8 52", "%y = getelementptr i8, ptr %p, i8 -48"]
    body = "\n".join([*lines, "store i8 0, ptr %x", "store i8 0, ptr %y", "ret void"])
    text = f'target datalayout = "p:8:8"\ndefine void @f(ptr %p, i1 %c) {{\n{body}\n}}'
    memory = MemoryAnalysis(optpy.parse(text)["f"])
    stores = list(memory.function.instructions())[-3:-1]
    assert memory.aliasing.alias(*map(memory.location, stores)) != NO_ALIAS
