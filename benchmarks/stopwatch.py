"""
Run a command, and write what it cost to a file: ``stopwatch.py FILE COMMAND...``.

A child's peak memory starts at its parent's, so the parent has to be a process this small.
"""

import json
import os
import sys
import time


def main(file: str, *command: str) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    cost = {
        "wall": time.perf_counter() - start,
        "cpu": usage.ru_utime + usage.ru_stime,
        "memory": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        "code": os.waitstatus_to_exitcode(status),
    }
    with open(file, "w") as out:
        json.dump(cost, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
