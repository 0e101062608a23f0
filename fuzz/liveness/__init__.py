"""globaldce against a naive reading of the rules for conditionally used globals."""
