"""Our own passes. A pass imports no other pass."""
