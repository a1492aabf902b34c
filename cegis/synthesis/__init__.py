"""How candidates are made and minimised: program classes, synthesizers and query policies."""
