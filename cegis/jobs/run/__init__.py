"""From a session to checked programs: options, phases and the result."""
