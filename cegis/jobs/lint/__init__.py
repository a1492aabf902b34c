"""`lint`: a rule table's gaps, conflicts and idle rules."""
