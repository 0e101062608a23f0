"""Text to IR, and IR to text. With `optpy.dialect`, it may touch the IR's private attributes.

`read` takes only *canonical* text, as LLVM prints it, which has one spelling for everything.
`write` makes *unnumbered* text: valid, but with gaps in its numbers, and nodes that nothing needs.
"""
