"""Lambda. The folder has another name, since ``lambda`` is a keyword."""
