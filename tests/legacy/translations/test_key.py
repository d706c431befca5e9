"""The key pairs of ``boto_ec2``."""

from tests.support.minion import PUBLIC_KEY


def test_a_private_key_is_saved_and_never_returned(tmp_path, converge, unchanged):
    result = converge("boto_ec2.key_present", "k", save_private=str(tmp_path))
    assert "RSA PRIVATE KEY" in (tmp_path / "k.pem").read_text()
    assert "PRIVATE KEY" not in str(result)
    unchanged("boto_ec2.key_present", "k", upload_public=PUBLIC_KEY)
