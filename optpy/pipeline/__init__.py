"""Pipeline text, the registry of passes, and the one loop that runs them."""
