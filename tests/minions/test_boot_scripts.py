"""What the bootstrap's scripts do, run with a folder for a root."""

import hashlib
import os
import shlex
import subprocess
import sys

import pytest

from tests.minions.boot import SCRIPT, Box, data_of
from tests.minions.office import console_line, key
from tests.support.servers import LOOPBACK, free_port, serving

ID, OLD_ID = "i-0123456789abcdef0", "i-0fedcba9876543210"
KEY, ID_FILE = "/etc/salt/pki/minion/minion.pub", "/etc/salt/minion.d/salt-ext-id.conf"
PRIVATE_KEY = "/etc/salt/pki/minion/minion.pem"
PUBLISHED = console_line(ID, key("machine")).replace("\r", "")
SYSTEMCTL = f"""echo "$1" >> $ROOT/service
mkdir -p $ROOT/etc/salt/pki/minion && cd $ROOT/etc/salt/pki/minion
[ "$1" != restart ] || [ -e minion.pub ] || echo '{key("machine")}' > minion.pub"""
INSTALLER = b"""echo "$@" >> $ROOT/tries
[ "$(wc -l < $ROOT/tries)" -gt "$(cat $ROOT/failures)" ] || exit 3
cat $ROOT/newest 2> /dev/null > $ROOT/version || echo "$3" > $ROOT/version
"""
needs_curl = pytest.mark.skipif(not os.path.exists("/usr/bin/curl"), reason="needs curl")


@pytest.fixture(autouse=True)
def _master(salt_version):
    salt_version("3007.5")


@pytest.fixture
def box(tmp_path):
    """A machine whose image has a Salt that fits."""
    reports = 'echo "salt-minion $(cat $ROOT/version) (Chlorine)"'
    box = Box(tmp_path, ID, systemctl=SYSTEMCTL, sleep="", **{"salt-minion": reports})
    box.write("/version", "3007.5")
    box.write("/failures", "0")
    box.write("/tries", "")
    return box


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mirror"), free_port()
    (folder / "install.sh").write_bytes(INSTALLER)
    server = [sys.executable, "-m", "http.server", "-b", LOOPBACK, "-d", folder, port]
    with serving(server, port) as url:
        yield {"url": f"{url}/install.sh", "sha256": hashlib.sha256(INSTALLER).hexdigest()}


def tries(box):
    return box.path("/tries").read_text().splitlines()


def last_line(box):
    return box.console.splitlines()[-1]


def may_start(box):
    """Judge our addition to the minion's unit as systemd would."""
    text = box.path("/etc/systemd/system/salt-minion.service.d/salt-ext.conf").read_text()
    unit = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
    assert unit["After"] == "cloud-config.target", "the minion could start before the boot hook"
    check = subprocess.run(shlex.split(unit["ExecStartPre"].replace("$$", "$")))
    return check.returncode == 0 and not os.path.exists(unit["ConditionPathExists"].lstrip("!"))


def test_systemd_holds_the_minion_back_until_the_id_is_the_machines_own(cloud, launch, box):
    data = data_of(cloud, launch())
    box.early_boot(data)
    assert not may_start(box)
    assert box.first_boot(data) == 0 and may_start(box)

    # An image of it is launched without our user data.
    box.write("/var/lib/cloud/data/instance-id", f"{OLD_ID}\n")
    assert not may_start(box)


def test_an_images_id_and_key_are_gone_before_the_minion_may_start(cloud, launch, box):
    data = data_of(cloud, launch(SCRIPT))
    box.write(KEY, key("image"))
    box.write(PRIVATE_KEY, "the image's")
    box.write(ID_FILE, f"id: {OLD_ID}\n")

    box.early_boot(data)

    assert not box.path(KEY).exists() and not box.path(PRIVATE_KEY).exists()
    assert box.path(ID_FILE).read_text() == f"id: {ID}\n"
    assert box.first_boot(data) == 0 and box.path("/own").read_text() == "grüß\n"
    assert box.boot(data) == 0
    assert box.console.endswith(PUBLISHED * 2) and box.console.count("minion-key") == 2


def test_a_machine_that_has_booted_before_keeps_its_id_and_its_key(cloud, launch, box):
    box.write(KEY, key("by hand"))
    box.begin_scripts()

    assert box.boot(data_of(cloud, launch())) == 0

    assert box.path(KEY).read_text() == key("by hand") and not box.path(ID_FILE).exists()


@pytest.mark.parametrize("own", ["write_files:", "write_files: {}", "merge_how: dict(replace)"])
def test_no_cloud_config_of_the_users_can_take_our_files_away(cloud, launch, box, own):
    data = data_of(cloud, launch(f"#cloud-config\n{own}\n"))

    assert data.count("#cloud-config") == 1, "cloud-init would merge ours with the user's"
    assert box.first_boot(data) == 0
    assert "master: salt.example.com" in box.path("/etc/salt/minion.d/salt-ext.conf").read_text()


def test_a_script_that_never_ends_is_named_and_one_that_reboots_stops_nothing(cloud, launch, box):
    data = data_of(cloud, launch(SCRIPT))
    box.boot(data)
    box.begin_scripts()
    assert last_line(box) == f"salt-ext-minion-status {ID} waiting for its own user_data to end"

    assert box.boot(data) == 0

    assert box.console.endswith(PUBLISHED)


def test_a_key_that_comes_late_is_awaited_aloud_and_published(cloud, launch, box):
    """A minion makes no key while its master's name does not resolve."""
    box.write("/bin/systemctl", "#!/bin/sh\n")
    box.write("/late.pub", key("machine"))
    box.path(KEY).parent.mkdir(parents=True)
    after_400 = f'echo >> slept; [ "$(wc -l < slept)" -lt 400 ] || cp late.pub $ROOT{KEY}'
    box.write("/bin/sleep", f"#!/bin/sh\n{after_400}\n")

    assert box.first_boot(data_of(cloud, launch())) == 0

    assert box.console.endswith(f"makes its key once minion.master resolves\n{PUBLISHED}")


@needs_curl
@pytest.mark.parametrize(
    ("version", "image", "installed"),
    [
        (None, "", "3007.5"),
        (None, "3007.13", "3007.5"),
        (None, "3006.9", "3007.5"),
        (None, "3007.2", None),
        (3007, "3007.13", "3007.5"),
        (3006, "3006.27", None),
        (3006, "3007.1", "3006"),
        ("3007.1", "3007.13", "3007.1"),
        ("3007.1", "3007.0", "3007.1"),
        ("3007.1", "3007.1", None),
    ],
)
def test_no_minion_is_newer_than_its_master(
    cloud, launch, box, installer, version, image, installed
):
    box.write("/version", image)

    pin = {"version": version} if version else {}

    assert box.first_boot(data_of(cloud, launch(installer=installer, **pin))) == 0

    assert tries(box) == [f"-X stable {installed}"] * bool(installed)


@needs_curl
def test_a_reboot_does_not_undo_an_upgrade_of_the_minion(cloud, launch, box, installer):
    data = data_of(cloud, launch(installer=installer))
    box.first_boot(data)
    box.write("/version", "3008.1")

    assert (box.boot(data), tries(box)) == (0, [])


@needs_curl
def test_an_installer_that_fails_at_first_is_tried_again(cloud, launch, box, installer):
    box.write("/version", "")
    box.write("/failures", "2")

    assert box.first_boot(data_of(cloud, launch(installer=installer))) == 0

    assert len(tries(box)) == 3 and box.console.endswith(PUBLISHED)


@needs_curl
@pytest.mark.parametrize(
    ("fault", "why", "runs"),
    [
        ("exits", "exited with 3", 6),
        ("ignores the version", "left Salt 3008.4", 6),
        ("sha256", "does not have the checksum in minion.installer", 0),
        ("url", "could not be downloaded", 0),
    ],
)
def test_a_failure_reaches_the_console_and_starts_no_minion(
    cloud, launch, box, installer, fault, why, runs
):
    wrong = {"sha256": "0" * 64, "url": installer["url"] + ".gone"}
    given = installer | {name: it for name, it in wrong.items() if name == fault}
    box.write("/version", "")
    box.write(*(("/failures", "6") if fault == "exits" else ("/newest", "3008.4")))
    data = data_of(cloud, launch(installer=given))

    assert box.first_boot(data) == 1

    said = f"failed to install Salt 3007.5 in 6 tries: the installer {why}"
    assert (last_line(box), len(tries(box))) == (f"salt-ext-minion-status {ID} {said}", runs)
    assert "restart" not in box.path("/service").read_text()
    assert (box.boot(data) == 0) == (fault == "exits"), "a reboot tries again"
