import re

import pytest
from support import run, tool

import optpy
from optpy.analysis.calls.library_calls import _available

TRIPLES = """
x86_64-unknown-linux-gnu x86_64-unknown-linux-musl aarch64-unknown-linux-android21 x86_64-linux-gnu
thumbv7m-unknown-none-eabi x86_64-scei-ps4 x86_64-sie-ps5 x86_64-pc-windows-msvc19.30
i686-pc-windows-msvc18 aarch64-pc-windows-msvc x86_64-pc-windows-gnu x86_64-pc-windows-cygnus
x86_64-unknown-windows-itanium x86_64-apple-macosx10.4 x86_64-apple-macosx10.5 x86_64-apple-darwin8
x86_64-apple-darwin9 arm64-apple-ios2.0 arm64-apple-ios13.1-macabi arm64-apple-watchos
x86_64-apple-driverkit20 x86_64-unknown-freebsd14.0 x86_64-pc-solaris wasm32-unknown-unknown
avr-unknown-unknown bpfel-unknown-none nvptx64-nvidia-cuda amdgcn-amd-amdhsa
dxil-pc-shadermodel6.0-compute x86_64-pc-win32
""".split()


@pytest.mark.parametrize("triple", TRIPLES)
def test_a_target_has_what_llvm_says(triple):
    known = {name for each in TRIPLES for name in _available(each)}
    dump = run(tool("llvm-tli-checker-22"), "--dump-tli", f"--triple={triple}").stdout
    granted = re.findall(r"^ +available: '([^']*)'", dump, re.MULTILINE)
    assert set(_available(triple)) == known.intersection(granted)


@pytest.mark.parametrize(
    ("triple", "signature", "call", "attributes", "stays"),
    [
        ("x86_64-unknown-linux-gnu", "ptr @strndup(ptr, i64)", "(ptr null, i64 0)", "", False),
        ("x86_64-scei-ps4", "ptr @strndup(ptr, i64)", "(ptr null, i64 0)", "", True),
        ("x86_64-unknown-linux-gnu", "ptr @__strdup(ptr)", "(ptr null)", "", False),
        ("x86_64-unknown-linux-musl", "ptr @__strdup(ptr)", "(ptr null)", "", True),
        ("x86_64-pc-windows-msvc", "float @sinf(float)", "(float 1.0)", "", False),
        ("i686-pc-windows-msvc", "float @sinf(float)", "(float 1.0)", "", True),
        ("", "double @expf(double)", "(double 100.0)", "", True),
        ("", "ptr @strdup(ptr)", "(ptr null)", '"no-builtins"', True),
        ("", "ptr @strdup(ptr)", "(ptr null)", '"no-builtin-strdup"', True),
        ("", "ptr @strdup(ptr)", "(ptr null)", '"no-builtin-strndup"', False),
    ],
)
def test_only_the_library_of_the_target_is_known(triple, signature, call, attributes, stays):
    module = optpy.parse(f"""
        target triple = "{triple}"
        declare {signature} willreturn
        define void @f() {attributes} {{
          call {signature.partition("(")[0]}{call}
          ret void
        }}""")
    optpy.run(module, "dce")
    assert ("call " in str(module["f"])) == stays
