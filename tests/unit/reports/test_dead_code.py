"""`-dead-code` on what clang and rustc emit, and on IR that they would not."""

import json
import os
import warnings
from pathlib import Path

import pytest
from support import run, run_optpy, tool

import optpy

MAIN = "define i32 @main() {\n  ret i32 0\n}\n"
DEBUG_LEVELS = ["-g", "-gline-tables-only", "-g0"]


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(files, *flags, version=22):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    sources = [name for name in files if not name.endswith(".h")]
    standard = ["-std=c++17"] * sources[0].endswith(".cc")
    run(tool(f"clang-{version}"), "-w", "-c", "-flto", *standard, *flags, *sources)
    return [f"{Path(name).stem}.o" for name in sources]


def names(inputs, **options):
    """A warning is an error here."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return sorted(finding.stable_name for finding in optpy.dead_code(inputs, **options))


def function(name, linkage="", body=""):
    return f"define {linkage} void @{name}() {{\n  {body}\n  ret void\n}}\n"


WITH_OLD = MAIN + function("old")


def command(*flags, text=WITH_OLD):
    Path("a.ll").write_text(text)
    return run_optpy("a.ll", *flags, check=False)


CPP = {
    "h.h": """#include <string>
        static int in_header(int x) { static int calls; return x + calls++; }
        static const int table[] = {1, 2, 3};
        inline int only_for_dead(int x) { static int first = x; return first; }
        template <class T> T twice(T x) { return x + x; }
        template <class T> struct Box {
          Box() {}
          T get() { return value; }
          T unused() { return value; }
          template <class U> operator U() { return U(); }
          T value;
        };
        template <class T> bool operator!(Box<T>) { return true; }
        struct Base { Base(int); virtual ~Base(); virtual int never_called(); };
        struct Other { virtual ~Other() {} };
        struct Derived : Other, Base { using Base::Base; ~Derived(); };
        struct Implicit { std::string text; };
        struct Defaulted { Defaulted() = default; std::string text; };
        struct Tag {};
        extern Tag tag;""",
    "lib.cc": """#include "h.h"
        #include <vector>
        Base::Base(int) {}
        Base::~Base() {}
        int Base::never_called() { return 1; }
        Derived::~Derived() {}
        template struct Box<long>;
        int variable = 1;
        void *operator new[](std::size_t) { return nullptr; }
        int overloaded(int) { return 1; } int overloaded(char) { return 2; }
        int dead(int i) {
          static int count;
          struct Local { int f() { return 1; } };
          Implicit a, b = a;
          Defaulted c;
          std::vector<int> list{1, 2, 3};
          auto lambda = [&](auto x) { return x + count; };
          return lambda(1) + Local().f() + in_header(i) + table[i] + only_for_dead(i) + twice(1.0)
            + __func__[i] + char(Box<char>()) + !Box<char>();
        }""",
    "main.cc": """#include "h.h"
        extern const int N = 3;
        extern const int flags[] = {0, 1};
        Tag tag;
        void take(Tag) {}
        int overloaded(int);
        __attribute__((always_inline)) int three() { return 3; }
        __attribute__((always_inline)) int next(int x) { return x + 1; }
        int main(int n, char **) {
          Derived derived(1);
          take(tag);
          if (flags[1]) n++;
          return in_header(n) + table[n] + twice(n) + Box<int>().get() + N + three() + next(n)
            + overloaded(n) + long(Box<int>()) + !Box<int>();
        }""",
}


@pytest.mark.parametrize(
    ("version", "debug"), [(14, "-g"), (16, "-g0"), (19, "-g"), *((22, g) for g in DEBUG_LEVELS)]
)
def test_cpp(version, debug):
    assert names(build(CPP, debug, version=version)) == [
        "Box::unused",
        "dead(int)",
        "only_for_dead(int)",
        "overloaded(char)",
        "variable",
    ]


C = {
    "h.h": 'static inline int shared(int x) { return x + sizeof "text"; }\nstatic int state;',
    "a.c": """#include "h.h"
        static int helper(void) { return 1; }
        int dead(void) { static int count; return helper() + shared(count) + state; }
        static int for_default(void) { return 0; }
        __attribute__((weak)) int hook(void) { return for_default(); }
        __attribute__((weak)) int unused_hook(void) { return 0; }
        __attribute__((used)) static void kept(void) {}
        __attribute__((constructor)) static void early(void) {}
        __attribute__((section("commands"))) int registered = 1;
        void from_assembly(void) {}
        __asm__(".quad from_assembly");
        void *malloc(unsigned long size) { return 0; }
        const char *__asan_default_options(void) { return ""; }""",
    "b.c": """#include "h.h"
        static int helper(void) { return 2; }
        int hook(void) { return 1; }
        int main(void) { return helper() + shared(state) + hook(); }""",
}


@pytest.mark.parametrize("debug", DEBUG_LEVELS)
def test_c(debug):
    for inputs in (objects := build(C, debug), objects[::-1]):
        assert names(inputs) == ["dead", "helper", "unused_hook"]
        files = {finding.file for finding in optpy.dead_code(inputs)}
        assert files == {"a.o" if debug == "-g0" else "a.c"}


def test_what_only_the_source_tells():
    text = """constexpr
        int square(int x) { return x * x; }
        struct S { S(); ~S(); };
        S::S() = default;
        S::~S() {}
        extern const int folded = 1;
        extern const int forgotten = 2;
        static const int table[] = {1, 2};
        __attribute__((always_inline)) int never_inlined(int x) { return x; }
        int dead(int i) { static int inner; return square(i) + table[i]; }
        int main() {
          static int stray;
          constexpr int nine = square(3);
          return nine + folded;
        }"""
    expected = ["S::~S()", "dead(int)", "forgotten", "main::stray", "never_inlined(int)", "table"]
    assert names(build({"a.cc": text}, "-g")) == expected


def test_comments_and_directives_are_not_code():
    text = """/* Not constexpr
          yet. */ int commented() { return 1; }
        #define MY_CONSTEXPR
        int after_directive() { return 2; }
        const char *glob = "src/*.c"; extern const int folded = 1;
        int main() { return *glob + folded; }
        // The table is old.
        extern const int table[] = {1, 2};"""
    assert names(build({"a.cc": text}, "-g")) == ["after_directive()", "commented()", "table"]


class TestFindingTheSource:
    TEXT = """constexpr int square(int x) { return x * x; } // caf\xe9
        extern const int forgotten = 2;
        int dead(int i) { return square(i); }
        int main() { constexpr int nine = square(3); return nine; }"""
    WITH_SOURCE = ("dead(int)", "forgotten")
    WITHOUT_SOURCE = ("dead(int)", "square(int)")

    def compile(self, *flags):
        Path("src").mkdir()
        Path("src/a.cc").write_bytes(self.TEXT.replace("\n", "\r\n").encode("latin-1"))
        run(tool("clang-22"), "-w", "-c", "-flto", "-g", *flags, "src/a.cc")

    def test_in_another_checkout(self):
        self.compile(f"-fdebug-prefix-map={Path.cwd()}=/nowhere/project")
        assert tuple(names("a.o")) == self.WITH_SOURCE

    def test_in_the_debug_info(self):
        self.compile("-gembed-source")
        Path("src/a.cc").unlink()
        assert tuple(names("a.o")) == self.WITH_SOURCE

    def test_an_edited_file_is_not_believed(self):
        self.compile()
        Path("src/a.cc").write_text(self.TEXT.replace("= 2", "= 3"))
        assert tuple(names("a.o")) == self.WITHOUT_SOURCE

    @pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda at: os.symlink("/dev/zero", at)])
    def test_only_a_regular_file_is_read(self, make):
        self.compile()
        Path("src/a.cc").unlink()
        make("src/a.cc")
        assert tuple(names("a.o")) == self.WITHOUT_SOURCE


@pytest.mark.parametrize("debug", DEBUG_LEVELS)
def test_calls_that_leave_no_trace(debug):
    text = """__attribute__((always_inline)) void nothing(int x) {}
        __attribute__((always_inline)) int four(void) { int unused; return 4; }
        int abs(int x) { return x < 0 ? -x : x; }
        int main(int n, char **v) { nothing(1); return four() + abs(n); }"""
    assert names(build({"a.c": text}, debug)) == []


@pytest.mark.parametrize(
    ("folder", "is_system"),
    [
        ("registry/src", False),
        ("com.acme.sdk/src", False),
        ("library/clang", False),
        ("registry/src/index.crates.io-1949cf8c6b5b557f/log-0.4.0", True),
        ("git/checkouts/log-0123456789abcdef/1234567", True),
        ("MacOSX.sdk/System/Library", True),
    ],
)
def test_system_folders(folder, is_system):
    inputs = build({f"{folder}/a.c": "int old;\nint main(void) {}"}, "-g")
    assert names(inputs) == ["old"] * (not is_system)


def test_handwritten_statics_of_one_name_are_two():
    used = function("f", "internal") + function("main", body="call void @f()")
    modules = [optpy.parse(used, name="a"), optpy.parse(function("f", "internal"), name="b")]
    assert [finding.file for finding in optpy.dead_code(modules)] == ["b"]


def test_a_function_that_is_inlined_into_live_code_is_used():
    text = """volatile int sink;
        void inner(void) { sink = 1; }
        void outer(void) { inner(); }
        void only_in_dead(void) { sink = 2; }
        void dead(void) { only_in_dead(); }
        int main(void) { outer(); }"""
    for debug in DEBUG_LEVELS[:2]:
        inputs = build({"a.c": text, "b.c": "void other(void) {}"}, "-O2", debug)
        with pytest.warns(optpy.OptpyWarning, match="a.o and 1 more are optimized.*-O0 -g") as seen:
            found = optpy.dead_code(inputs)
        assert [finding.name for finding in found] == ["only_in_dead", "dead", "other"]
        assert len(seen) == 1


@pytest.mark.parametrize("version", [14, 22])
def test_only_optimized_input_gets_the_warning(version):
    files = {"a.c": "int main(void) { return 0; }", "b.c": "int data;"}
    for flags in (["-g"], ["-g", "-Xclang", "-disable-O0-optnone"], ["-fno-lto", "-emit-llvm"]):
        inputs = build(files, *flags, version=version)
        assert names(inputs if "-g" in flags else ["a.bc", "b.bc"]) == ["data"]
    with pytest.warns(optpy.OptpyWarning, match="optimized"):
        optpy.dead_code(build(files, "-O1", version=version))
    files = {"a.c": "int data; int main(void) { return data; }"}
    with pytest.warns(optpy.OptpyWarning, match="optimized"):
        optpy.dead_code(build(files, "-O1", "-Xclang", "-disable-llvm-passes", version=version))


@pytest.mark.parametrize("target", ["x86_64-pc-windows-msvc", "arm64-apple-macos", "wasm32"])
def test_other_targets(target):
    text = """struct S { virtual ~S(); };
        S::~S() {}
        int g();
        int dead() { static int first = g(); return first + [] { return 1; }() + "text"[first]; }
        int main(int, char **) {}"""
    found = names(build({"a.cc": text}, f"--target={target}"))
    assert len(found) == 2
    assert all(any(word in name for name in found) for word in ("dead(", "S::~S("))


def test_virtual_function_elimination():
    text = """struct S { virtual int used(); virtual int unused(); virtual ~S(); };
        int S::used() { return 0; }
        int S::unused() { return 1; }
        S::~S() {}
        int main() { S s, *p = &s; return p->used(); }"""
    flags = ["-fvisibility=hidden", "-fwhole-program-vtables", "-fvirtual-function-elimination"]
    assert names(build({"a.cc": text}, "-g", *flags)) == ["S::unused()"]
    assert names(build({"a.cc": text}, "-g")) == []


@pytest.mark.parametrize("flags", [["-g"], [], ["-g", "-Csymbol-mangling-version=v0"]])
def test_rust(flags):
    Path("app.rs").write_text("""#![allow(dead_code)]
        #[derive(Debug, Clone, PartialEq, Default)]
        pub struct Meters(i32);
        pub static mut COUNT: i32 = 0;
        fn same<T>(x: T) -> T { x }
        pub fn dead() -> usize { (0..same(1u8) as i32).map(|x| x + 1).map(Meters).count() }
        fn main() { println!("{}", same(1)); }""")
    run(tool("rustc"), "-Clink-dead-code", "--emit=llvm-bc", *flags, "app.rs")
    assert names("app.bc") == ["app::COUNT", "app::dead"]


def test_rust_statics_and_const_fns():
    Path("app.rs").write_text("""#![allow(warnings)]
        static EMPTY: () = ();
        static BASE: i32 = 4;
        static NEXT: i32 = BASE + one();
        static OLD: i32 = 5;
        #[no_mangle] pub static EXPORTED: i32 = 6;
        const fn one() -> i32 { 1 }
        fn raw(p: *const u8, f: fn()) {}
        fn main() { let _ = EMPTY; println!("{NEXT}"); }""")
    run(tool("rustc"), "-g", "-Clink-dead-code", "--emit=llvm-bc", "app.rs")
    assert names("app.bc") == ["EXPORTED", "app::OLD", "app::raw"]


def test_the_command():
    done = command("-dead-code", text=MAIN + function("old") + "@v = internal global i8 0")
    lines = ["a.ll: warning: unused function 'old'", "a.ll: warning: unused variable 'v'"]
    assert (done.returncode, done.stdout.splitlines(), done.stderr) == (1, lines, "")
    done = command("-dead-code", text=MAIN)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "'old'" in command("-dead-code", "-internalize", "-globaldce").stdout
    assert command("-dead-code", "-o", "found.txt").returncode == 1
    assert "'old'" in Path("found.txt").read_text()


def test_roots():
    library = function("api_a", body="call void @b()") + function("b") + function("old")
    done = command("-dead-code", text=library)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no root" in done.stderr
    Path("api.txt").write_text("api_a\n")
    for flag in ("-internalize-public-api-list=api_*", "-internalize-public-api-file=api.txt"):
        done = command("-dead-code", flag, text=library)
        assert done.stdout == "a.ll: warning: unused function 'old'\n"
    done = command("-dead-code", "-internalize-public-api-file=missing.txt")
    assert done.stdout == ""
    assert "missing.txt: error" in done.stderr


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *((each, True) for each in ("S::f", "S::f(char*)", "_ZN1S*", "S::*", "*.ll", "a.ll")),
        *((each, True) for each in ("vendor/*", "vendor/", "./vendor/a.ll")),
        *((each, False) for each in ("S", "f", "other/*", "endor/*")),
    ],
)
def test_ignore(pattern, matches):
    module = optpy.parse(MAIN + function("_ZN1S1fEPc"), name="vendor/a.ll")
    assert names(module, ignore=[pattern]) == ["S::f(char*)"] * (not matches)


def test_ignore_and_the_folders_around_the_checkout(monkeypatch):
    Path("tester/build").mkdir(parents=True)
    monkeypatch.chdir("tester")
    build({"a.c": "int old;\nint main(void) {}"}, "-g")
    assert names("a.o", ignore="*test*") == ["old"]
    assert names("a.o", ignore=f"{Path.cwd()}/*") == names("a.o", ignore="*/tester/*") == []
    monkeypatch.chdir("build")
    assert names("../a.o", ignore="../*.c") == []


def test_baseline_survives_moved_lines_and_another_checkout(monkeypatch):
    def check_out(folder, text):
        Path(folder).mkdir()
        monkeypatch.chdir(folder)
        return build({str(Path("src/a.c").resolve()): text + "int main(void) {}"}, "-g")

    flags = ["-dead-code", f"-dead-code-baseline={Path('base.json').resolve()}"]
    inputs = check_out("one", "int z;\nint old;\n")
    done = run_optpy(*inputs, *flags, "-dead-code-update-baseline")
    assert done.stdout == ""
    written = json.loads(Path("../base.json").read_text())
    assert written["version"] == 1
    assert written["findings"] == [{"file": "src/a.c", "name": name} for name in ("old", "z")]
    done = run_optpy(*check_out("../two", "\nint new;\nint old;\n"), *flags, check=False)
    assert (done.returncode, done.stdout) == (1, "src/a.c:2: warning: unused variable 'new'\n")
    monkeypatch.chdir("src")
    assert names("../a.o", baseline="../../base.json") == ["new"]


def test_an_entry_excuses_one_finding():
    def program(*files):
        texts = {file: function("f", "internal", f"%{file[0]} = alloca i8") for file in files}
        return [optpy.parse(MAIN), *(optpy.parse(text, name=file) for file, text in texts.items())]

    optpy.dead_code(program("b/util.ll"), baseline="base.json", update_baseline=True)
    found = optpy.dead_code(program("a/util.ll", "b/util.ll"), baseline="base.json")
    assert [finding.file for finding in found] == ["a/util.ll"]


@pytest.mark.parametrize(
    ("content", "message", "is_replaced"),
    [
        ("notes", "not a baseline", False),
        ("[" * 100_000, "not a baseline", False),
        ('{"format": "optpy-dead-code-baseline", "version": 2}', "version 2", False),
        ('{"format": "optpy-dead-code-baseline", "version": 1, "findings": [1]}', "damaged", True),
        ('{"format": "optpy-dead-code-baseline",\n<<<<<<< HEAD', "damaged", True),
    ],
    ids=["other", "deep", "newer", "entry", "conflict"],
)
def test_bad_baseline(content, message, is_replaced):
    Path("base.json").write_text(content)
    done = command("-dead-code", "-dead-code-baseline=base.json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("base.json: error:")
    assert message in done.stderr
    done = command("-dead-code", "-dead-code-baseline=base.json", "-dead-code-update-baseline")
    assert (done.returncode == 0) == (Path("base.json").read_text() != content) == is_replaced


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-dead-code-update-baseline", "needs -dead-code-baseline"),
        ("-dead-code-baseline=none.json", "no such baseline"),
        ("-dead-code-baseline=b -dead-code-update-baseline -o b", "would both land"),
        ("-dead-code-baseline=b -o b", "would replace"),
        ("-dead-code-ignore=[", "is not closed"),
        ("-o a.ll", "would replace the input"),
        ("a.ll", "need -link"),
        ("-size-report", "cannot be used together"),
        ("-emit-bitcode", "writes no module"),
    ],
)
def test_bad_flags(flags, message):
    done = command("-dead-code", *flags.split())
    assert done.returncode != 0
    assert message in done.stderr


def test_formats_keep_text_as_text():
    module = optpy.parse(MAIN + function('"a\\1B\\0A[x](y)\\FF"'), name="my dir/a#:%é.ll")
    found = optpy.dead_code(module)
    assert found.render().endswith("unused function 'a\\1B\\0A[x](y)\\FF'\n")
    report = json.loads(found.render("json"))
    assert (report["format"], report["version"]) == ("optpy-dead-code", 1)
    assert [(f["line"], f["name"]) for f in report["findings"]] == [(None, "a\x1b\n[x](y)\\xff")]
    sarif = json.loads(found.render("sarif"))
    (result,) = sarif["runs"][0]["results"]
    assert sarif["version"] == "2.1.0"
    assert r"\[x\](y)" in result["message"]["text"]
    location = {"artifactLocation": {"uri": "my%20dir/a%23%3A%25%C3%A9.ll"}}
    assert result["locations"][0]["physicalLocation"] == location


def test_a_narrow_terminal_gets_no_template_arguments():
    found = optpy.dead_code(optpy.parse(MAIN + function("_Z1fISt6vectorIiSaIiEEEvv"), name="a"))
    assert "std::vector" in found.render(width=200)
    assert found.render(width=40) == "a: warning: unused function 'void f<...>()'\n"


def test_the_inputs_stay_as_they_are():
    modules = [optpy.parse(MAIN), optpy.parse(function("f", "internal") + function("0", "private"))]
    modules[1]["f"].name = "renamed"
    before = list(map(str, modules))
    assert names(modules) == ["renamed"]
    assert list(map(str, modules)) == before


class TestWhatTheLinkerDrops:
    @pytest.fixture(autouse=True)
    def _inputs(self, _in_scratch):
        Path("a.ll").write_text(function("lost", "internal") + function("inl", "linkonce_odr"))
        Path("b.ll").write_text(
            function("lost", "internal", "alloca i8") + function("main", body="call void @lost()")
        )

    def link(self, *flags):
        return run_optpy("-link", "a.ll", "b.ll", *flags, check=False)

    def test_dead_code(self):
        lines = [f"a.ll: warning: unused function '{name}'\n" for name in ("inl", "lost")]
        assert self.link("-dead-code").stdout == "".join(lines)

    def test_what_is_not_needed(self):
        Path("c.ll").write_text(function("main") + function("member"))
        assert names(["b.ll", "c.ll"], only_needed=True) == ["member"]

    def test_fail_if_changed(self):
        done = self.link("-globaldce", "-fail-if-changed")
        assert (done.returncode, done.stdout) == (1, "")
        assert "@lost" in done.stderr
        assert self.link("-dse", "-fail-if-changed").stdout == self.link("-dse").stdout != ""

    @pytest.mark.parametrize("passes", [[], ["-globaldce"], ["-dse", "-globaldce", "-O1"]])
    def test_why_live(self, passes):
        done = self.link(*passes, "-why-live=inl")
        assert done.stderr.count("@inl is removed") == 1
        assert "no global matches" not in done.stderr
        assert done.stdout == self.link(*passes).stdout != ""
        assert self.link(*passes, "-why-live=inl", "-disable-output").stderr == done.stderr

    def test_size_report(self):
        assert "inl" in self.link("-size-report", "-mtriple=x86_64-linux-gnu").stdout
