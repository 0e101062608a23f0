target triple = "aarch64-unknown-linux-gnu"

@there = global i8 0
