"""Trying to break optpy. `python -m fuzz -h` lists the checks, and docs/fuzzing.md the method."""
