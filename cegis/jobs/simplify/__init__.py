"""`simplify`: a run that reads its first programs off the spec, and asks nothing."""
