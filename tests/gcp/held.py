"""What the sandbox holds of a TPU."""


def own_labels(labels):
    """The user's labels, without those that hold salt-ext's marks."""
    return {key: it for key, it in (labels or {}).items() if not key.startswith("salt-ext_")}
