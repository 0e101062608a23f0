"""`Instruction`, and a class for each kind of it."""
