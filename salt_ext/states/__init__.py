"""State modules: argument checks, then a pure plan."""
