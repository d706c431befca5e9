"""Runs the trials on every core, and prints the count of each kind and how to repeat a failure."""

import argparse
import contextlib
import itertools
import logging
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed

from salt_ext.core import clock
from salt_ext.sandbox import FastClock, Sandbox
from tests.support.environment import only_the_sandbox
from tests.support.in_process import InProcess
from tests.support.minion import PUBLIC_KEY
from tests.torture import trials
from tests.torture.examples import CHECKS

_worker = {}


def _start_worker(folder):
    logging.disable(logging.CRITICAL)
    fast, lasting = FastClock(), contextlib.ExitStack()
    lasting.enter_context(clock.use(fast))
    cloud = lasting.enter_context(Sandbox(clock=fast))
    environment = only_the_sandbox(cloud)
    os.environ.clear()
    os.environ.update(environment)
    minion = InProcess(tempfile.mkdtemp(dir=folder))
    minion.pillar = {"image": cloud.image, "public_key": PUBLIC_KEY}
    # Once, so that no fork has to import anything.
    for example in ("stack", "clc", "tpu"):
        minion.highstate(example, test=True)
    _worker.update(cloud=cloud, minion=minion, lasting=lasting)


def _attempt(trial, flags, *arguments):
    """Whether the trial took place, and what went wrong."""
    try:
        return trial(_worker["cloud"], _worker["minion"], *arguments), None
    except Exception:
        return True, f"FAILED: make torture ARGS='{flags}'\n{traceback.format_exc(-2)}"


def _seed(seed):
    example = trials.schedule(seed)[0]
    return [(f"faults: {example}", _attempt(trials.faults, f"--seed {seed}", seed)[1])]


def _sweep(example, kind, only):
    outcomes = []
    for write in itertools.count() if only is None else [only]:
        flags = f"--accident {kind} --example {example} --write {write}"
        struck, failure = _attempt(trials.accident, flags, example, kind, write)
        if not struck or write > 500:
            break
        outcomes.append((trials.ACCIDENTS[kind], failure))
    return outcomes


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.torture", description=__doc__)
    parser.add_argument("--seeds", type=int, help="how many fault schedules (default: 1000)")
    parser.add_argument("--seed", type=int, help="the first, or the only, schedule")
    parser.add_argument("--accident", choices=trials.ACCIDENTS, action="append")
    parser.add_argument("--example", choices=CHECKS, action="append")
    parser.add_argument("--write", type=int, help="interrupt only after this write")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def _jobs(options):
    seeded = options.seeds is not None or options.seed is not None
    examples = options.example or CHECKS
    if options.accident or not seeded:
        for kind, example in itertools.product(options.accident or trials.ACCIDENTS, examples):
            yield _sweep, example, kind, options.write
    if seeded or not options.accident:
        first, count = options.seed or 0, options.seeds or (1 if seeded else 1000)
        seeds = range(first, first + count)
        yield from ((_seed, seed) for seed in seeds if trials.schedule(seed)[0] in examples)


def main():
    options, start, ran, failed = _options(), time.monotonic(), Counter(), Counter()
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory(prefix="salt-ext-torture-") as folder,
        ProcessPoolExecutor(options.jobs, spawn, _start_worker, (folder,)) as pool,
    ):
        for future in as_completed([pool.submit(*job) for job in _jobs(options)]):
            for row, failure in future.result():
                ran[row] += 1
                if failure:
                    failed[row] += 1
                    print(failure, flush=True)
                if ran.total() % 100 == 0:
                    print(f"{ran.total()} trials, {failed.total()} failed", file=sys.stderr)
    print(f"{'trial':55}{'ran':>6}{'failed':>8}")
    for row in sorted(ran):
        print(f"{row:55}{ran[row]:6}{failed[row]:8}")
    print(f"{ran.total()} trials in {time.monotonic() - start:.0f} s, {options.jobs} at a time")
    sys.exit(1 if failed or not ran else 0)


if __name__ == "__main__":
    # Under its own name, by which the workers import it.
    from tests.torture import __main__ as torture

    torture.main()
