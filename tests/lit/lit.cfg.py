"""Our golden tests. `-Dfilecheck=llvm` or `-Dfilecheck=pypi` picks the FileCheck."""

import os

from optpy.testing import configure

config, lit_config = globals()["config"], globals()["lit_config"]
configure(config, lit_config)

# CI installs every tool, so there a test that is left out shows a fault in the set-up.
if os.environ.get("OPTPY_REQUIRE_TOOLS"):
    lit_config.params["fail_unsupported"] = True
