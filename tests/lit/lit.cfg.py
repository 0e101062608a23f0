import os
import shutil
import sys
import tempfile

import lit.formats

config = globals()["config"]
config.name = "optpy"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = tempfile.mkdtemp()
config.environment["PATH"] = os.pathsep.join(
    [os.path.dirname(sys.executable), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
config.available_features.update(filter(shutil.which, ["opt-22", "clang-22", "llvm-as-14"]))
