"""Checks that the author of a plug-in can run. Each raises AssertionError with a witness."""
