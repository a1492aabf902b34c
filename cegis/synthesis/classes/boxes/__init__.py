"""Programs over fields. `mending` learns them from boundary points, and `covering` from any."""

from cegis.synthesis.classes.boxes.members import BoxClass

__all__ = ["BoxClass"]
