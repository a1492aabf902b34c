"""Classes of programs, with their searches. They see what is known, never the spec."""
