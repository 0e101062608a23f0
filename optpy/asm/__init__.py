"""Text to IR, and IR to text.

The reader takes only *canonical* text, as LLVM prints it, which has one spelling for everything.
The writer makes a *draft*, valid but loosely numbered, which LLVM then verifies and prints.
This package is the IR's other half, and the only one that touches its private fields.
"""
