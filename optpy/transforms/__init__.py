"""Edits that take several steps, for any pass to use."""
