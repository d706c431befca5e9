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
from salt_ext.sandbox import FastClock, Sandbox, Unkindness
from tests.support.environment import only_the_sandbox
from tests.support.in_process import InProcess
from tests.support.minion import PUBLIC_KEY
from tests.support.runner import Infra
from tests.torture import bystanders, history, ownership, trials
from tests.torture.examples import CHECKS

ACCIDENTS = trials.ACCIDENTS | ownership.ACCIDENTS
SEEDS, BYSTANDERS, HISTORIES, STRIDE = 150, 100, 100, 3
_worker = {}


def _start_worker(folder):
    logging.disable(logging.CRITICAL)
    fast, lasting = FastClock(), contextlib.ExitStack()
    lasting.enter_context(clock.use(fast))
    cloud = lasting.enter_context(Sandbox(clock=fast))
    cloud.unkindness = Unkindness()
    environment = only_the_sandbox(cloud)
    os.environ.clear()
    os.environ.update(environment)
    minion = InProcess(tempfile.mkdtemp(dir=folder))
    minion.pillar = {"image": cloud.image, "public_key": PUBLIC_KEY}
    # Once, so that no fork has to import anything.
    for example in ("stack", "clc", "tpu"):
        minion.highstate(example, test=True)
    infra = Infra(minion.root)
    infra.set_pillar(minion.pillar)
    _worker.update(cloud=cloud, minion=minion, infra=infra, lasting=lasting)


def _attempt(trial, flags, *arguments):
    """Whether the trial took place, and whether it failed."""
    try:
        return trial(_worker["cloud"], _worker["minion"], *arguments), False
    except Exception:
        print(f"FAILED: make torture ARGS='{flags}'\n{traceback.format_exc(-2)}", flush=True)
        return True, True


def _seed(seed):
    example = trials.schedule(seed)[0]
    return [(f"faults: {example}", _attempt(trials.faults, f"--seed {seed}", seed)[1])]


def _bystanders(seed):
    flags = f"--bystanders 1 --seed {seed}"
    return [("bystanders", _attempt(bystanders.trial, flags, _worker["infra"], seed)[1])]


def _history(seed):
    flags = f"--histories 1 --seed {seed}"
    return [("histories", _attempt(history.trial, flags, _worker["infra"], seed)[1])]


def _sweep(example, kind, only, stride):
    outcomes = []
    for write in (
        itertools.count(list(ACCIDENTS).index(kind) % stride, stride) if only is None else [only]
    ):
        flags = f"--accident {kind} --example {example} --write {write}"
        if kind in ownership.ACCIDENTS:
            struck, failure = _attempt(ownership.accident, flags, _worker["infra"], kind, write)
        else:
            struck, failure = _attempt(trials.accident, flags, example, kind, write)
        if not struck or write > 500:
            break
        outcomes.append((ACCIDENTS[kind], failure))
        if all(failed for _, failed in outcomes[-5:]) and len(outcomes) >= 5:
            break
    return outcomes


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.torture", description=__doc__)
    parser.add_argument("--seeds", type=int, help=f"how many fault schedules (default: {SEEDS})")
    parser.add_argument("--bystanders", type=int, help=f"how many stacks (default: {BYSTANDERS})")
    parser.add_argument("--histories", type=int, help=f"how many histories (default: {HISTORIES})")
    parser.add_argument("--seed", type=int, help="the first, or the only, seed")
    parser.add_argument("--accident", choices=ACCIDENTS, action="append", help="after every write")
    parser.add_argument("--example", choices=CHECKS, action="append")
    parser.add_argument("--write", type=int, help="interrupt only after this write")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def _jobs(options):
    """The trials that the options name, or all."""
    first, examples = options.seed or 0, options.example or list(CHECKS)
    random_stacks = options.bystanders or options.histories
    seeds = options.seeds or int(options.seed is not None and not random_stacks)
    everything = not (options.accident or seeds or random_stacks)
    for kind in options.accident or (ACCIDENTS if everything else ()):
        for example in ["network"] if kind in ownership.ACCIDENTS else reversed(examples):
            # The service has nearly as many writes as all the other examples together.
            whole = options.accident or (example != "service" and kind in ("up", "prune", "lock"))
            if example in examples and (whole or example != "service" or kind in ("up", "down")):
                yield _sweep, example, kind, options.write, 1 if whole else STRIDE
    for seed in range(first, first + (SEEDS if everything else seeds)):
        if trials.schedule(seed)[0] in examples:
            yield _seed, seed
    for job, given, default in (
        (_bystanders, options.bystanders, BYSTANDERS),
        (_history, options.histories, HISTORIES),
    ):
        count = default if everything and not options.example else given or 0
        yield from ((job, seed) for seed in range(first, first + count))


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
                failed[row] += failure
                if ran.total() % 100 == 0:
                    print(f"{ran.total()} trials, {failed.total()} failed", file=sys.stderr)
    print(f"{'trial':55}{'ran':>6}{'failed':>8}")
    for row in sorted(ran):
        print(f"{row:55}{ran[row]:6}{failed[row]:8}")
    print(f"{ran.total()} trials in {time.monotonic() - start:.0f} s, {options.jobs} at a time")
    sys.exit(1 if failed.total() or not ran else 0)


if __name__ == "__main__":
    # Under its own name, by which the workers import it.
    from tests.torture import __main__ as torture

    torture.main()
