"""Public keys. They are compared parsed, since Salt's own fingerprints disagree with each other."""

import base64
import hashlib


def normal(text: str) -> str | None:
    """A PEM, or the base64 inside one, as the PEM that Salt writes. None if it is no public key."""
    # Slow to import, and most states with user data have no use for it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    body = "".join(line.strip() for line in text.splitlines() if "-----" not in line)
    try:
        key = serialization.load_der_public_key(base64.b64decode(body, validate=True))
    except (ValueError, UnsupportedAlgorithm):
        return None
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form).decode()


def finger(pem: str, hash_type: str) -> str:
    """As a minion checks ``master_finger``: of the lines between the header and the footer."""
    body = "".join(pem.splitlines(keepends=True)[1:-1])
    return hashlib.new(hash_type, body.encode()).digest().hex(":")
