"""`Builder` and its parts."""
