"""Parsing a pass pipeline, running it on a module, and instrumenting the run."""
