"""The nearest input with another outcome: in a list of boxes, in an ensemble, or in any spec."""
