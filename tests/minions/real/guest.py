"""A machine under qemu's software emulation, which stands behind an instance of the sandbox."""

import contextlib
import subprocess
import threading
import time

from tests.minions.boot import user_data
from tests.support.servers import LOOPBACK

MASTER = "10.0.2.100"
"""The only address that a guest can reach. qemu forwards two of its ports to the test's master."""
_KERNEL_OPTIONS = "root=/dev/vda rw console=ttyS0 quiet mitigations=off fsck.mode=skip"


def copy_disk(source, target):
    subprocess.run(["cp", "--sparse=always", source, target], check=True)
    return target


@contextlib.contextmanager
def running(site, image, disk, instance_id):
    """Boot ``disk`` with the instance's user data. Its serial port feeds the instance's console."""
    seed = site.root / f"seed-{instance_id}"
    seed.mkdir(exist_ok=True)
    (seed / "meta-data").write_text(f"instance-id: {instance_id}\n")
    (seed / "user-data").write_text(user_data(site.cloud, instance_id))
    forwards = ",".join(
        f"guestfwd=tcp:{MASTER}:{port}-cmd:socat STDIO TCP:{LOOPBACK}:{port}"
        for port in site.ports.values()
    )
    options = [
        ("-accel", "tcg"),
        ("-smp", "1"),
        ("-m", "1G"),
        ("-display", "none"),
        ("-serial", "stdio"),
        ("-kernel", image / "vmlinuz"),
        ("-initrd", image / "initrd.img"),
        ("-append", _KERNEL_OPTIONS),
        ("-drive", f"if=virtio,format=raw,cache=unsafe,file={disk}"),
        ("-drive", f"if=virtio,readonly=on,file.driver=vvfat,file.dir={seed},file.label=CIDATA"),
        ("-device", "virtio-rng-pci"),
        ("-device", "virtio-net-pci,netdev=net,romfile="),
        ("-netdev", f"user,id=net,restrict=on,ipv6=off,{forwards}"),
    ]
    command = ["qemu-system-x86_64", "-nodefaults", *(str(it) for pair in options for it in pair)]
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    def feed_console():
        began = time.monotonic()
        for line in process.stdout:
            site.cloud.write_console(instance_id, text := line.decode(errors="replace"))
            seconds = time.monotonic() - began
            print(f"{instance_id} {seconds:4.0f}s {text.rstrip()!a}", flush=True)

    feeder = threading.Thread(target=feed_console, daemon=True)
    feeder.start()
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        feeder.join(10)
