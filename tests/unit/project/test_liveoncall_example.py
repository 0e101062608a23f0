import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples" / "liveoncall_resolver.py"


def test_the_resolver_sees_only_a_marked_receiver():
    done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [
        "corners: receiver of class 1002",
        "marked(TRIANGLE) = 3",
        "corners_unmarked: no receiver",
        "unmarked(TRIANGLE) = -1",
    ]
