"""``python -m salt_ext.sandbox``: print ``export`` lines, then ``# ready``, and serve."""

import argparse
import contextlib
import dataclasses
import logging
import shlex
import signal
import sys
import threading

from salt_ext.sandbox import Faults, Sandbox, Unkindness
from salt_ext.sandbox.faults import MEANINGS

_CHANCES = ("flicker", "throttle", "lost_replies", "dropped")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m salt_ext.sandbox", description="Serve a loopback cloud with faults."
    )
    for fault in dataclasses.fields(Faults):
        flag = f"--{fault.name.replace('_', '-')}"
        if fault.type is bool:
            parser.add_argument(flag, action="store_true", help=MEANINGS[fault.name])
            continue
        parser.add_argument(
            flag,
            type=type(fault.default),
            default=fault.default,
            metavar="P" if fault.name in _CHANCES else "N" if fault.type is int else "S",
            help=f"{MEANINGS[fault.name]} (default: %(default)s)",
        )
    parser.add_argument(
        "--unkind",
        action="store_true",
        help="shuffle AWS's listings, send empty pages, and refuse some calls as busy",
    )
    parser.add_argument("--port", type=int, default=0, help="port (default: a free one)")
    parser.add_argument("--log", metavar="FILE", help="write a line per call; - is standard error")
    options = parser.parse_args()
    for fault in dataclasses.fields(Faults):
        value, flag = getattr(options, fault.name), fault.name.replace("_", "-")
        if fault.name in _CHANCES and not 0 <= value <= 1:
            parser.error(f"--{flag} is a chance between 0 and 1, such as 0.2")
        if value < 0:
            parser.error(f"--{flag} cannot be negative")
    return options


def main() -> None:
    options = vars(_options())
    port, target, unkind = options.pop("port"), options.pop("log"), options.pop("unkind")
    try:
        if target:
            handler = logging.StreamHandler() if target == "-" else logging.FileHandler(target)
            calls = logging.getLogger("salt_ext.sandbox")
            calls.addHandler(handler)
            calls.setLevel(logging.INFO)
        sandbox = Sandbox(Faults(**options), port=port)
    except OSError as error:
        sys.exit(f"The sandbox cannot start: {error}. Check --port and --log.")
    sandbox.unkindness = Unkindness(str(options["seed"])) if unkind else None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with sandbox, contextlib.suppress(KeyboardInterrupt):
        for name, value in sandbox.env().items():
            print(f"export {name}={shlex.quote(value)}")
        print("# ready", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
