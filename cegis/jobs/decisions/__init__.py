"""Any spec as outcomes and the rules that decide them, which `diff` and `cases` both work on."""
