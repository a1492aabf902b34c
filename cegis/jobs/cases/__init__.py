"""`cases`: few test inputs that catch every small edit of a rule set."""
