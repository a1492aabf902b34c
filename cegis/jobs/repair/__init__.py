"""`repair`: a run whose candidates are edits of the user's program."""
