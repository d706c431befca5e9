"""Key pairs, and the private keys that never leave this machine."""

import stat

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from tests.support.minion import PUBLIC_KEY

PRESENT = "aws_key_pair.present"
BODY = PUBLIC_KEY.split()[1]


def openssh(private):
    return (
        private.public_key()
        .public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
        .decode()
    )


def held(ec2):
    (pair,) = ec2.describe_key_pairs(IncludePublicKey=True)["KeyPairs"]
    return pair["PublicKey"].split()[1]


@pytest.mark.parametrize(
    "content",
    [
        PUBLIC_KEY,
        f"\ufeff{PUBLIC_KEY}\r\n",
        f"{PUBLIC_KEY}\r\n".encode("utf-16"),
        f'---- BEGIN SSH2 PUBLIC KEY ----\r\nComment: "a"\r\n'
        f"{BODY[:40]}\r\n{BODY[40:]}\r\n---- END SSH2 PUBLIC KEY ----",
    ],
)
def test_a_key_file_from_any_editor(minion, converge, unchanged, ec2, content):
    path = minion.write("deploy.pub", content)

    converge(PRESENT, "deploy", public_key="salt://deploy.pub")

    assert held(ec2) == BODY
    unchanged(PRESENT, "deploy", public_key=str(path))
    unchanged(PRESENT, "deploy", public_key=f"ssh-ed25519 {BODY} another comment")


def test_another_key_takes_a_replace(converge, refused, ec2):
    other = openssh(ed25519.Ed25519PrivateKey.generate())
    converge(PRESENT, "deploy", public_key=PUBLIC_KEY)

    assert "SHA256:" in refused(PRESENT, "deploy", public_key=other)
    converge(PRESENT, "deploy", public_key=other, replace=True)

    assert held(ec2) == other.split()[1]


@pytest.mark.parametrize("key_type", ["ed25519", "RSA"])
def test_a_private_key_is_saved_and_never_returned(converge, ec2, tmp_path, key_type):
    path = tmp_path / "keys" / "deploy"

    result = converge(PRESENT, "deploy", save_private_key=str(path), key_type=key_type)

    load = forms.load_pem_private_key if key_type == "RSA" else forms.load_ssh_private_key
    assert held(ec2) == openssh(load(path.read_bytes(), None)).split()[1]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text().splitlines()[3] not in repr(result)
    converge("aws_key_pair.absent", "deploy", save_private_key=str(path))
    assert path.exists()


def test_the_key_of_a_failed_run_is_the_one_imported(cloud, apply, ec2, tmp_path):
    path = tmp_path / "deploy"
    cloud.refuse("ImportKeyPair", "UnauthorizedOperation", status=403)
    apply(PRESENT, "deploy", save_private_key=str(path))
    saved = path.read_bytes()

    apply(PRESENT, "deploy", save_private_key=str(path))

    assert path.read_bytes() == saved
    assert held(ec2) == openssh(forms.load_ssh_private_key(saved, None)).split()[1]


def test_a_file_that_is_no_key_is_never_overwritten(refused, tmp_path):
    (path := tmp_path / "notes").write_text("mine")

    assert "never overwritten" in refused(PRESENT, "deploy", save_private_key=str(path))
    assert path.read_text() == "mine"


def test_a_private_key_given_as_public_is_not_echoed(refused):
    private = ed25519.Ed25519PrivateKey.generate().private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption()
    )

    comment = refused(PRESENT, "deploy", public_key=private.decode())

    assert "is a private key" in comment and private.decode().splitlines()[1] not in comment


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give either"),
        ({"public_key": PUBLIC_KEY[:50]}, "not a whole public key"),
        ({"public_key": "/no/such/key.pub"}, "cannot read the file"),
        ({"public_key": f"{PUBLIC_KEY}\n{PUBLIC_KEY}"}, "several keys"),
        (
            {"public_key": lambda: openssh(ec.generate_private_key(ec.SECP256R1()))},
            "RSA and Ed25519",
        ),
    ],
)
def test_bad_input(refused, arguments, cause):
    arguments = {key: value() if callable(value) else value for key, value in arguments.items()}

    assert cause in refused(PRESENT, "deploy", **arguments)
