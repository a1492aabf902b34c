"""`diff`: every change of outcome between two versions of a rule set."""
