"""Small, well-defined programs, and the comparison of what they do before and after the passes."""
