"""Ways to propose a candidate within a class. They see the history, never the spec."""
