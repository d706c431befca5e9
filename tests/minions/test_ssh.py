"""The roster, through the real salt-ssh to a real sshd."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.stack.support import add_instance, add_subnet, add_vpc
from tests.support.servers import free_port, serving

NOBODY = 65534


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory(prefix="ssh-") as folder:
        yield Path(folder)


@pytest.mark.slow
@pytest.mark.cli
def test_salt_ssh_logs_in_to_a_machine_of_the_roster(cloud, salt_call, debian, home):
    sshd, users = debian("usr/sbin/sshd"), debian("usr/lib/*/libnss_wrapper.so")
    ec2, address, port = cloud.aws("ec2"), "127.0.0.10", free_port()
    subnet = add_subnet(ec2, add_vpc(ec2, {}, "127.0.0.0/24"), "127.0.0.0/24", {})
    add_instance(ec2, cloud.image, {"Name": "web"}, SubnetId=subnet, PrivateIpAddress=address)
    for path in (home / "host", salt_call.root / "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    known = salt_call.root / "known_hosts"
    known.write_text(f"[{address}]:{port} {(home / 'host.pub').read_text()}")
    (home / "authorized").write_text((salt_call.root / "client.pub").read_text())
    # An sshd that is not root needs nothing of the system, and its one user exists only here.
    uid, gid = os.getuid() or NOBODY, os.getgid() or NOBODY
    (home / "passwd").write_text(f"admin:x:{uid}:{gid}::{home}:/bin/sh\n")
    (home / "group").write_text(f"admin:x:{gid}:\n")
    for each in (sshd, users, debian("usr/lib/*/libwrap.so.0")):
        (home / each.name).write_bytes(each.read_bytes())
    for each in (home, *home.iterdir()):
        os.chown(each, uid, gid)
        each.chmod(0o700)
    settings = {"ListenAddress": f"{address}:{port}", "HostKey": home / "host", "PidFile": "none"}
    settings |= {"AuthorizedKeysFile": home / "authorized", "StrictModes": "no"}
    settings |= {"PasswordAuthentication": "no", "Subsystem": "sftp internal-sftp"}
    env = {"LD_PRELOAD": home / users.name, "LD_LIBRARY_PATH": home}
    env |= {"NSS_WRAPPER_PASSWD": home / "passwd", "NSS_WRAPPER_GROUP": home / "group"}
    drop = ["setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups"] * (os.getuid() == 0)
    command = [*drop, "env", *(f"{key}={it}" for key, it in env.items()), home / "sshd", "-D"]
    command += ["-f", os.devnull, *(f"-o{key}={it}" for key, it in settings.items())]
    login = {"user": "admin", "port": port, "priv": str(salt_call.root / "client")}
    login |= {"thin_dir": f"{home}/thin", "ssh_options": [f"UserKnownHostsFile={known}"]}
    salt_call.configure(
        infra_roster={"providers": "aws", "address": "private"}, roster_defaults=login
    )

    with serving(command, port, address=address):
        done = salt_call(
            "--roster=infra", "web", "environ.get", "SSH_CONNECTION", program="salt-ssh"
        )

    assert done.code == 0, done
    assert done.data["web"].split()[2:] == [address, str(port)]
