"""These tests are for Windows. Elsewhere, `make test-windows` runs them under wine."""

import sys

if sys.platform != "win32":
    collect_ignore_glob = ["test_*.py"]
