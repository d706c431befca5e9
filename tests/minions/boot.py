"""Stands in for a machine's boot: its user data runs with a folder for a root."""

import base64
import contextlib
import email
import os
import re
import signal
import subprocess

import yaml

SCRIPT = "#!/bin/sh\necho grüß > $ROOT/own\n"
_MOVED = r"/etc/salt|/etc/systemd|/var/lib/cloud|/dev/console"
_ONLY_LOOPBACK = """
case "$*" in *" http://127.0.0.1:"*) exec /usr/bin/curl --noproxy '*' "$@";; esac
exit 1"""


def user_data(cloud, instance_id):
    reply = cloud.aws("ec2").describe_instance_attribute(
        InstanceId=instance_id, Attribute="userData"
    )
    return base64.b64decode(reply["UserData"].get("Value", "")).decode()


def data_of(cloud, result):
    assert result["result"] is True, result["comment"]
    return user_data(cloud, result["resource"]["id"])


def typed_parts(data):
    found = (each for each in email.message_from_string(data).walk() if not each.is_multipart())
    return [(each.get_content_type(), each.get_payload(decode=True).decode()) for each in found]


def parts(data):
    return [text for _, text in typed_parts(data)]


def minion_config(data):
    (hook,) = (each for each in parts(data) if "salt-ext.conf" in each)
    return yaml.safe_load(hook.split("SALT_EXT_SETTINGS")[1].removeprefix("'"))


class Box:
    """``programs`` maps the names of commands to the shell text that stands in for them."""

    def __init__(self, root, instance_id, **programs):
        self.root, self.id = root, instance_id
        self.write("/var/lib/cloud/data/instance-id", f"{instance_id}\n")
        self.write("/dev/console", "")
        given = {"systemctl": "", "salt-minion": "exit 127", **programs}
        for name, text in (given | {"curl": _ONLY_LOOPBACK, "wget": "exit 1"}).items():
            self.write(f"/bin/{name}", f"#!/bin/sh\n{text}\n")

    def path(self, name):
        return self.root / name.lstrip("/")

    def write(self, name, text):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_text(text)
        self.path(name).chmod(0o700)

    def first_boot(self, data):
        """Run all of cloud-init's stages, and return the exit code of the last script."""
        assert self.boot(data) == 0
        self.begin_scripts()
        return [self._run(each) for each in self._scripts(data, boot_hooks=False)][-1]

    def boot(self, data):
        """Run what cloud-init runs at every boot, and return the worst exit code."""
        self.early_boot(data)
        scripts = sorted(self.path("/var/lib/cloud/scripts/per-boot").glob("*"))
        return max((self._run(each.read_text()) for each in scripts), default=0)

    def early_boot(self, data):
        for hook in self._scripts(data, boot_hooks=True):
            assert self._run(hook) == 0

    def begin_scripts(self):
        """Note, as cloud-init does, that this instance's scripts must never run again."""
        self.write(f"/var/lib/cloud/instances/{self.id}/sem/config_scripts_user", "")

    @property
    def console(self):
        return self.path("/dev/console").read_text()

    def _scripts(self, data, boot_hooks):
        return [
            re.sub(_MOVED, lambda it: f"{self.root}{it[0]}", text)
            for content_type, text in typed_parts(data)
            if text.startswith("#!") and boot_hooks == (content_type == "text/cloud-boothook")
        ]

    def _run(self, script):
        env = {"PATH": f"{self.root}/bin:/usr/bin:/bin", "ROOT": str(self.root)}
        env["TMPDIR"] = str(self.root)
        return subprocess.run(["sh", "-c", script], env=env, cwd=self.root, timeout=200).returncode

    def power_off(self):
        """End the process group that the stand-in for systemctl has noted."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            pid = int(self.path("/pid").read_text())
            self.path("/pid").unlink()
            os.killpg(pid, signal.SIGKILL)
