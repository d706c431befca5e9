"""The public images that every region offers."""

from dataclasses import dataclass

AMAZON = "137112412989"
CANONICAL = "099720109477"
_LINUX = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default"


@dataclass(frozen=True)
class ImageSpec:
    id: str
    name: str
    owner: str = AMAZON
    created: str = "2025-06-01"
    architecture: str = "x86_64"
    root_device: str = "/dev/xvda"
    parameter: str | None = None
    """The public SSM parameter that names it. The image added last wins."""
    sick: bool = False
    """Its instances run, but never pass a load balancer's health check."""


IMAGE = ImageSpec(
    "ami-0a1b2c3d4e5f60001", "al2023-ami-2023.7.0-kernel-6.1-x86_64", parameter=f"{_LINUX}-x86_64"
)
SICK_IMAGE = ImageSpec("ami-0a1b2c3d4e5f60bad", "sandbox-never-healthy", sick=True)
IMAGES = (
    IMAGE,
    SICK_IMAGE,
    ImageSpec(
        "ami-0a1b2c3d4e5f60002", "al2023-ami-2023.6.0-kernel-6.1-x86_64", created="2025-01-01"
    ),
    ImageSpec(
        "ami-0a1b2c3d4e5f60003",
        "al2023-ami-2023.7.0-kernel-6.1-arm64",
        architecture="arm64",
        parameter=f"{_LINUX}-arm64",
    ),
    ImageSpec(
        "ami-0a1b2c3d4e5f60004",
        "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20250601",
        owner=CANONICAL,
        root_device="/dev/sda1",
        parameter="/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id",
    ),
)
