"""Answers about a whole program, for its author. A report never edits the module."""
