; RUN: %cleanup %s | not grep @unused

@unused = internal global i32 0
