"""Generate CHECK lines from a command's output. This package neither runs commands nor uses lit."""
