"""What users ask for: synthesize, simplify, lint, repair and replay, with their logs."""
