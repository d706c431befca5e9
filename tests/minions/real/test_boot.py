"""`make boot`: real cloud-init, systemd and Salt, started by the user data that salt-ext made."""

import hashlib
import os
import tempfile
from pathlib import Path

import pytest

from salt_ext.aws.ec2.launch import minion_keys
from tests.minions.live import Site, eventually
from tests.minions.real import guest
from tests.support.minion import state

IMAGE = Path(os.environ.get("BOOT_IMAGE", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.cli,
    pytest.mark.skipif("BOOT_IMAGE" not in os.environ, reason="left to `make boot`"),
]

PATIENCE = 1500
ROLE = "/etc/role: {file.managed: [contents: {{ pillar['infra']['name'] }}]}"
COUNT_UNROUTABLE = "awk '/^Ip: [0-9]/ {print $13}' /proc/net/snmp"
"""Prints the kernel's counter OutNoRoutes, which a request to a metadata address would raise."""
INSTALLER = "[ -e /srv/salt.tar ] || exit 7; tar -xPf /srv/salt.tar\n"
"""Puts back the Salt that a script has taken out of the image, and otherwise fails."""
# The guest serves that installer to itself, after a reboot that cuts the first boot short.
SERVES_AND_REBOOTS = f"""#!/bin/sh
printf '{INSTALLER}' > /srv/install.sh
cat > /etc/systemd/system/mirror.service << END
[Service]
ExecStart=/usr/bin/python3 -m http.server -b 127.0.0.1 -d /srv 8000
[Install]
WantedBy=multi-user.target
END
systemctl enable mirror
reboot
sleep 600
"""
REMOVES_SALT = f"""#!/bin/sh
printf '{INSTALLER}' > /srv/install.sh
systemctl disable salt-minion
tar -cPf /srv/salt.tar --remove-files /usr/local/bin/salt-minion /etc/systemd/*/salt-minion.service
systemctl daemon-reload
systemd-run python3 -m http.server -b 127.0.0.1 -d /srv 8000
"""
STARTS_SALT = """#!/bin/sh
systemctl start salt-minion
echo "start exited with $?" > /dev/console
poweroff
"""


class RealSite(Site):
    def _boot_new(self):
        """The tests start their guests themselves, one at a time."""

    def finish(self, process, timeout=PATIENCE + 300):
        return super().finish(process, timeout)

    def launch(self, name, own=None, enrols=True, **minion):
        """Apply a state, and return the id of its instance."""
        config = {"master_port": self.ports["ret_port"], "publish_port": self.ports["publish_port"]}
        installer = {
            "url": "http://127.0.0.1:8000/install.sh",
            "sha256": hashlib.sha256(INSTALLER.encode()).hexdigest(),
        }
        minion |= {"master": guest.MASTER, "config": config, "installer": installer}
        machine = {"image": self.cloud.image, "instance_type": "t3.micro", "user_data": own}
        machine |= {"minion": minion} if enrols else {}
        sls = self.sls_name({name: state("aws_instance.present", **machine)})
        assert (done := self.run("infra.apply", sls)).code == 0, done
        (instance_id,) = self.cloud.true_ids("instance", name=name)
        return instance_id

    def enroll(self):
        """Enrol the instance that was launched last, and return its line of the report."""
        done = self.run("infra.enroll", "given", f"timeout={PATIENCE}")
        (line,) = done.data["minions"]
        return done.code, line["outcome"], line["comment"]

    def ask(self, minion_id, *job):
        done = self("-t", "300", minion_id, *job, program="salt")
        assert done.code == 0, done
        return done.data[minion_id]

    def console(self, instance_id):
        reply = self.cloud.aws("ec2").get_console_output(InstanceId=instance_id, Latest=True)
        return reply.get("Output", "")

    def published(self, instance_id):
        """Return the keys on the console, one for each boot."""
        lines = (each.split() for each in self.console(instance_id).splitlines())
        return [minion_keys.normal(it[2]) for it in lines if it[:1] == ["salt-ext-minion-key"]]

    def logins(self):
        """Return the id of each attempt to log in, in order."""
        return [each["data"]["id"] for each in self.events if each["tag"] == "salt/auth"]

    def starts(self, minion_id):
        return sum(each["tag"] == f"salt/minion/{minion_id}/start" for each in self.events)


@pytest.fixture
def site(cloud):
    with tempfile.TemporaryDirectory(prefix="salt-") as folder:
        site = RealSite(folder, cloud)
        site.write("top.sls", "base: {'*': [role]}")
        site.write("role.sls", ROLE)
        with site.running():
            yield site


@pytest.fixture
def disk(site):
    return guest.copy_disk(IMAGE / "root.img", site.root / "disk.img")


def test_a_machine_enrols_and_keeps_its_id_and_a_copy_of_its_disk_gets_a_new_one(site, disk):
    web = site.launch("web", "#cloud-config\nwrite_files:\n")
    with guest.running(site, IMAGE, disk, web) as machine:
        assert site.enroll() == (0, "accepted", "")
        (key,) = site.published(web)
        assert site.keys() == {web: key}
        assert [each["result"] for each in site.ask(web, "state.apply").values()] == [True]

        site.ask(web, "cmd.run", "systemd-run --on-active=10 systemctl reboot")
        eventually(lambda: site.starts(web) == len(site.published(web)) == 2, PATIENCE)
        assert site.published(web) == [key, key] and set(site.logins()) == {web}
        facts = f"cat /etc/role; cloud-id; {COUNT_UNROUTABLE}"
        role, source, unroutable = site.ask(web, "cmd.shell", facts).split()
        assert (role, source) == ("web", "nocloud")
        assert unroutable == "0", "something tried to reach an address beyond the test's network"

        site.ask(web, "cmd.run", "systemd-run --on-active=10 systemctl poweroff")
        machine.wait(PATIENCE)

    copy, earlier = site.launch("copy"), len(site.logins())
    with guest.running(site, IMAGE, disk, copy):
        assert site.enroll() == (0, "accepted", "")
        assert site.keys() == {web: key, copy: site.published(copy)[0]}
        assert site.keys()[copy] != key and set(site.logins()[earlier:]) == {copy}
        assert site.ask(copy, "cmd.run", "cat /etc/role") == "web"


def test_the_installer_runs_after_a_users_reboot_and_its_failure_is_reported(site, disk):
    web = site.launch("web", SERVES_AND_REBOOTS, version="3006.9")
    with guest.running(site, IMAGE, disk, web):
        code, outcome, comment = site.enroll()

    assert (code, outcome) == (1, "failed")
    assert "failed to install Salt 3006.9 in 6 tries: the installer exited with 7" in comment
    assert site.logins() == []


def test_salt_is_installed_and_stays_down_on_a_copy_that_is_launched_without_minion(site, disk):
    web = site.launch("web", REMOVES_SALT)
    with guest.running(site, IMAGE, disk, web) as machine:
        assert site.enroll() == (0, "accepted", "")
        assert "waiting for the installer of Salt" in site.console(web)
        assert site.ask(web, "cmd.run", "systemctl is-enabled salt-minion") == "enabled"
        site.ask(web, "cmd.run", "systemd-run --on-active=10 systemctl poweroff")
        machine.wait(PATIENCE)

    copy, earlier = site.launch("copy", STARTS_SALT, enrols=False), site.logins()
    with guest.running(site, IMAGE, disk, copy) as machine:
        machine.wait(PATIENCE)

    assert "start exited with 1" in site.console(copy) and site.logins() == earlier
