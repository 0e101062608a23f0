"""inferattrs and forceattrs, beside opt."""

import pytest
from support import essence, run, run_optpy, tool

import optpy
from optpy.passes.inferattrs.table import TABLE
from optpy.transforms.attribute_order import FUNCTION_FLAGS

TYPES = {"v": "void", "p": "ptr", "f": "float", "d": "double", "x": "fp128", ".": "..."}
TYPES |= {"i": "i32", "h": "i16", "w": "i32", "l": "i64", "L": "i64", "n": "i64"}


def library(size="i64", **changed):
    types = TYPES | {"z": size} | changed
    lines = ["declare ptr @_Znwm(i64)", "declare void @_ZdlPv(ptr)"]
    for name, promises in TABLE.items():
        if promises.prototype:
            result, *parameters = map(types.get, promises.prototype)
            lines.append(f"declare {result} @{name}({', '.join(parameters)})")
    return "\n".join(lines)


def both(text):
    """The attributes of each function after our pass, and after opt's."""
    ours = optpy.parse(text)
    optpy.run(ours, "inferattrs")
    theirs = optpy.parse(run(tool("opt-22"), "-S", "-passes=inferattrs", input=text).stdout)
    ours = optpy.parse(str(ours))
    return [{f.name: f.attributes for f in module.functions} for module in (ours, theirs)]


def test_the_whole_table_is_printed_as_opt_prints_it():
    text = f'target triple = "x86_64-unknown-linux-gnu"\n{library()}'
    theirs = run(tool("opt-22"), "-S", "-passes=inferattrs", input=text).stdout
    assert "nocallback" in theirs
    assert essence(run_optpy("-S", "-passes=inferattrs", input=text).stdout) == essence(theirs)


@pytest.mark.parametrize(
    "triple",
    """x86_64-- aarch64-unknown-linux-musl aarch64-unknown-linux-android arm64-apple-macosx14
    arm64-apple-ios17 x86_64-unknown-freebsd x86_64-unknown-openbsd x86_64-pc-windows-msvc
    x86_64-w64-windows-gnu x86_64-scei-ps4 powerpc64-ibm-aix s390x-ibm-zos nvptx64-nvidia-cuda
    amdgcn-amd-amdhsa riscv64-unknown-elf sparcv9-sun-solaris i686-pc-windows-msvc
    i686-unknown-linux-gnu i386-apple-macosx10.7 wasm32-unknown-wasi thumbv7m-none-eabi""".split(),
)
def test_no_target_gets_more_than_from_opt(triple):
    size = "i32" if triple.startswith(("i686", "i386", "wasm32", "thumb")) else "i64"
    ours, theirs = both(f'target triple = "{triple}"\n{library(size)}')
    inferred = {name for name in ours if ours[name].function}
    assert [name for name in inferred if ours[name] != theirs[name]] == []
    assert ("strlen" in inferred) == (not triple.startswith(("nvptx", "amdgcn")))


@pytest.mark.parametrize("changed", [{"z": "i32"}, {"i": "i64"}, {"p": "i64"}, {"d": "float"}])
def test_another_prototype_is_another_function(changed):
    ours, theirs = both(f'target triple = "x86_64-unknown-linux-gnu"\n{library(**changed)}')
    assert [name for name in ours if ours[name].function and ours[name] != theirs[name]] == []
    assert not all(ours[name].function for name in ("malloc", "strchr", "sqrt"))


def test_every_flag_can_be_forced_in_llvms_order():
    left_out = "builtin alwaysinline optdebug optnone sanitize_realtime".split()
    flags = [f"-force-attribute={name}" for name in FUNCTION_FLAGS[::-1] if name not in left_out]
    arguments = ["-S", "-passes=forceattrs", "-force-attribute=uwtable", *flags]
    text = 'declare void @f() unnamed_addr memory(read) alignstack(8) vscale_range(1, 2) "a"="b"'
    theirs = run(tool("opt-22"), *arguments, input=text).stdout
    assert essence(run_optpy(*arguments, input=text).stdout) == essence(theirs)
