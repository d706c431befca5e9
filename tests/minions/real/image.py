"""
A program: builds a small Debian disk with cloud-init, systemd and Salt in the given folder.

It needs root and debootstrap. Each finished stage is kept, so a second run takes no time.
Delete the folder after a change to this file.
"""

import importlib.metadata
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_SUITE, _PYTHON = "bookworm", "3.11"
# debootstrap does not follow virtual packages, so it must be told of python3-cffi-backend.
_PACKAGES = "systemd-sysv,udev,cloud-init,python3-cffi-backend,curl,linux-image-cloud-amd64"

_UNIT = """\
[Unit]
After=network.target
[Service]
ExecStart=/usr/local/bin/salt-minion
[Install]
WantedBy=multi-user.target
"""
_FILES = {
    "etc/hostname": "guest\n",
    "etc/hosts": "127.0.0.1 localhost guest\n",
    "etc/resolv.conf": "",
    # With no gateway and no name server, the guest has no route to a metadata address.
    "etc/systemd/network/guest.network": (
        "[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\n"
    ),
    # All of cloud-init's stages run, but only the modules that run a user's files and scripts.
    "etc/cloud/cloud.cfg.d/99-guest.cfg": """\
datasource_list: [NoCloud]
network: {config: disabled}
cloud_init_modules: [bootcmd, write-files]
cloud_config_modules: [runcmd]
cloud_final_modules: [scripts-per-boot, scripts-per-instance, scripts-user, final-message]
""",
    "etc/salt/minion": "metadata_server_grains: False\nenable_fqdns_grains: False\n",
    "etc/systemd/system/salt-minion.service": _UNIT,
    f"usr/local/lib/python{_PYTHON}/dist-packages/salt.pth": "/opt/salt\n",
    "usr/local/bin/salt-minion": (
        "#!/usr/bin/python3\nfrom salt.scripts import salt_minion\n"
        "if __name__ == '__main__':\n    salt_minion()\n"
    ),
}
_UNUSED = ("apt-daily.timer", "apt-daily-upgrade.timer", "e2scrub_reap.service", "getty.target")


def _run(*command):
    subprocess.run([str(each) for each in command], check=True)


def _once(folder, fill):
    done = folder.with_suffix(".done")
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        fill(folder)
        done.touch()


def _debian(root):
    _run("debootstrap", "--variant=minbase", f"--include={_PACKAGES}", _SUITE, root)


def _salt(folder):
    """The release that the test's master runs."""
    wanted = f"salt=={importlib.metadata.version('salt')}"
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--python", sys.executable]
    _run(*uv, "--python-version", _PYTHON, "--compile-bytecode", "--target", folder, wanted)


def _disk(folder):
    """Write the root file system, and the kernel and initrd that qemu starts directly."""
    root = folder / "root"
    folder.mkdir()
    _run("cp", "-al", folder.with_name("debian"), root)
    _run("cp", "-al", folder.with_name("salt"), root / "opt/salt")
    shutil.rmtree(root / "var/cache/apt")
    for name, text in _FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        # It may be a hard link to the file of an earlier stage.
        (root / name).unlink(missing_ok=True)
        (root / name).write_text(text)
    (root / "usr/local/bin/salt-minion").chmod(0o755)
    _run("chroot", root, "systemctl", "enable", "salt-minion", "systemd-networkd")
    _run("chroot", root, "systemctl", "mask", *_UNUSED)
    for name in ("vmlinuz", "initrd.img"):
        shutil.copy(root / name, folder)
    _run("mke2fs", "-q", "-t", "ext4", "-d", root, folder / "root.img", "2G")
    shutil.rmtree(root)


def build(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(_once, (folder / "debian", folder / "salt"), (_debian, _salt)))
    _once(folder / "disk", _disk)


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
