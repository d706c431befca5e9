"""
The shell scripts that make a machine a minion, and the lines that they print to its console.

They use no cloud-config, because cloud-init merges that with the user's, which can cancel ours.
"""

import shlex
from collections.abc import Mapping

KEY_MARKER = "salt-ext-minion-key"
"""Begins a line of the console, before the instance id and the public key."""
STATUS_MARKER = "salt-ext-minion-status"
"""Begins a line of the console, before the instance id, `waiting` or `failed`, and a reason."""
SETTINGS_END = "SALT_EXT_SETTINGS"
"""Delimits the minion's settings in the boot hook."""

_PER_BOOT = "/var/lib/cloud/scripts/per-boot/salt-ext-minion-key"

# `pending` exists from the reset until the right Salt is installed. cloud-init makes `scripts_ran`
# just before it runs the user's scripts, and never runs them again on this instance.
_PRELUDE = f"""\
#!/bin/sh
set -eu
etc=/etc/salt
id=$(cat /var/lib/cloud/data/instance-id)
id_file=$etc/minion.d/salt-ext-id.conf
key=$etc/pki/minion/minion.pub
pending=$etc/salt-ext-pending
scripts_ran=/var/lib/cloud/instances/$id/sem/config_scripts_user
say() {{ printf '\\n{STATUS_MARKER} %s %s\\n' "$id" "$*" >> /dev/console || :; }}
"""

# A key that came with the image is on all of its machines. A machine that has booted before keeps
# the id and the key that it has.
_RESET = """\
if ! grep -qsx "id: $id" $id_file; then
  [ ! -e "$scripts_ran" ] || exit 0
  mkdir -p $etc/minion.d
  : > $pending
  systemctl stop salt-minion 2> /dev/null || :
  rm -f $etc/pki/minion/minion.pem $key $etc/pki/minion/minion_master.pub
  echo "id: $id" > $id_file
fi
[ ! -e $pending ] || say waiting "for its own user_data to end"
"""

# Outside Debian's family, systemd would start the minion before the boot hook has run. This file
# goes into any image that is made from the machine, and holds the minion back there, even on a
# machine that is launched without our user data.
_HOLD = """\
mkdir -p /etc/systemd/system/salt-minion.service.d /var/lib/cloud/scripts/per-boot
cat > /etc/systemd/system/salt-minion.service.d/salt-ext.conf << 'END'
[Unit]
After=cloud-config.target
ConditionPathExists=!/etc/salt/salt-ext-pending
[Service]
ExecStartPre=/bin/sh -c 'f=/etc/salt/minion.d/salt-ext-id.conf; \
[ ! -e $$f ] || grep -qx "id: $$(cat /var/lib/cloud/data/instance-id)" $$f'
END
"""

# It runs before the user's scripts at every boot, and once more after them at the first. So a
# script that reboots the machine, or an installer that has failed, is made good by the next boot.
# The wait for the key outlasts the time for which DNS remembers that the master's name is missing.
_START = f"""\
grep -qsx "id: $id" $id_file && [ -e "$scripts_ran" ] || exit 0
fail() {{ say failed "$*"; exit 1; }}
fits() {{
  has=$(salt-minion --version 2> /dev/null | sed -n 's/^salt-minion \\([0-9.]*\\).*/\\1/p')
  case $has. in "${{version:-${{newest%.*}}}}".*) ;; *) return 1; esac
  printf '%s\\n' "$has" "$newest.999" | sort -CV
}}
install_salt() {{
  why="the installer could not be downloaded"
  curl -fsSL -m 120 -o "$script" "$url" || wget -q -T 60 -t 1 -O "$script" "$url" || return
  why="the installer does not have the checksum in minion.installer"
  echo "$sha256  $script" | sha256sum -c - || return
  timeout 1200 sh "$script" -X stable "$newest" ||
    {{ why="the installer exited with $?"; return 1; }}
  fits || {{ why="the installer left Salt ${{has:-out}}"; return 1; }}
}}
if [ -e $pending ] || ! command -v salt-minion > /dev/null; then
  [ "$(systemctl is-system-running)" != stopping ] || exit 0
  if ! fits; then
    script=$(mktemp) try=1
    say waiting "for the installer of Salt $newest"
    until install_salt; do
      [ $try -lt 6 ] || fail "to install Salt $newest in 6 tries: $why"
      say waiting "to try again: $why"
      sleep $((try * 10))
      try=$((try + 1))
    done
    rm "$script"
  fi
  rm -f $pending
  systemctl daemon-reload && systemctl enable salt-minion && systemctl restart salt-minion ||
    fail "to start salt-minion"
fi
waited=0
until grep -qs 'END PUBLIC KEY' $key; do
  [ $waited != 0 ] || say waiting "for salt-minion, which makes its key once minion.master resolves"
  [ $((waited += 1)) -le 3600 ] || fail "to get a key from salt-minion; check minion.master"
  sleep 1
done
printf '\\n{KEY_MARKER} %s %s\\n' "$id" "$(grep -v -e ----- $key | tr -d '\\r\\n')" >> /dev/console
"""

LAST_SCRIPT = f"#!/bin/sh\nexec {_PER_BOOT}\n"
"""Runs after the user's scripts, at the first boot."""


def boot_hook(settings: str, variables: Mapping[str, str]) -> str:
    """
    Return the script that cloud-init runs early in every boot, and that writes all the others.

    ``variables`` has the installer's ``url`` and ``sha256``, the declared ``version``, which may
    be empty, and the ``newest`` version that the machine may run, which is the one to install.
    """
    assigned = "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items())
    return (
        f"{_PRELUDE}{_RESET}{_HOLD}"
        f"cat > $etc/minion.d/salt-ext.conf << '{SETTINGS_END}'\n{settings}{SETTINGS_END}\n"
        f"cat > {_PER_BOOT} << 'END'\n{_PRELUDE}{assigned}{_START}END\n"
        f"chmod 700 {_PER_BOOT}\n"
    )
