"""Generated programs in the text of an older LLVM, run by the `lli` of that version."""
