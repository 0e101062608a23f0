"""Facts about the IR. No analysis edits it."""
