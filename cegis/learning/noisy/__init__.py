"""Approximate programs for tables whose rows may contradict each other."""
