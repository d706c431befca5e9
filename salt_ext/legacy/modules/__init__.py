"""The old execution functions that state files call from Jinja."""
