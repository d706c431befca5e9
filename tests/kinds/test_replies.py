"""Any optional field may be missing, and any enum may have a new value: no traceback, no delete."""

import functools
import itertools
import re
import traceback
import uuid
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import salt_ext
from salt_ext.aws.autoscaling import launch_config
from salt_ext.core import journal, registry
from tests.kinds.contract import UNDONE
from tests.kinds.examples import AWS_KINDS, Life, removal, short, sls
from tests.kinds.tape import Tape

PROFILE = {"stack": "blue", "request_rate": 0, "consistency_window": 0.2}


@functools.cache
def _words_of_the_source():
    root = Path(salt_ext.__file__).parent / "aws"
    files = (*root.rglob("*.py"), *root.rglob("*.json"))
    return {word for path in files for word in re.findall(r"\w+", path.read_text())}


class Trials:
    def __init__(self, minion, infra, monkeypatch):
        self._minion, self._infra, self._monkeypatch = minion, infra, monkeypatch
        self.tape, self._runs = Tape(monkeypatch), itertools.count(1)
        minion.pillar = {"aws": PROFILE}
        infra.set_pillar(minion.pillar)

    def of(self, kind):
        """Records each run of the kind's life, and yields its name and its judge of flaws."""
        life = Life.of(kind)
        own, changed = life.own, life.own.but(**life.changes)
        changed = changed.but(**{name: it for name, it in UNDONE.items() if name in life.changes})
        leave = {"replace": True, "delete_data": True}
        if life.needs:
            self._minion.highstate(sls(life.needs)).ok()
        yield self._recorded("create", self._states([own]))
        yield self._recorded("plan", self._states([own.but(**leave)], test=True))
        yield self._recorded("absent elsewhere", self._states(removal([own.but(stack="green")])))
        yield self._recorded("prune", functools.partial(self._prune, life))
        if life.later_needs:
            self._minion.highstate(sls(life.all_needs)).ok()
        yield self._recorded("update", self._states([changed]))
        yield self._recorded("present", self._states([changed.but(**leave)]))
        if "detach" in registry.kind(kind).arguments.model_fields:
            changed = changed.but(detach=True)
        yield self._recorded("plan absent", self._states(removal([changed]), test=True))
        yield self._recorded("absent", self._states(removal([changed])))

    def _states(self, states, test=False):
        # A flaw may keep a wait from ending, and every poll costs.
        timeout = 60 if states[0].kind == "aws_asg" and states[0].goal == "absent" else 1
        return lambda: list(
            self._minion.highstate(sls(states, timeout=timeout), test=test).values()
        )

    def _prune(self, life):
        with self._monkeypatch.context() as patch:
            # The others have nothing to list.
            kinds = tuple(dict.fromkeys(each.kind for each in life.states))
            patch.setattr("salt_ext.stack.orphans.registry", _Only(kinds))
            options = {"stack": "blue", "prune": True, "confirm": True, "delete_data": True}
            report = self._infra("apply", sls(life.states), progress=False, **options)
        return [{"result": not report["retcode"], "comment": str(report)}]

    def _recorded(self, name, run):
        seed = next(self._runs) << 64

        def afresh():
            # The recorded replies hold the recorded run's tokens.
            tokens = (uuid.UUID(int=seed + each, version=4) for each in itertools.count())
            for module in (journal, launch_config):
                self._monkeypatch.setattr(module, "uuid", SimpleNamespace(uuid4=tokens.__next__))
            self._minion.forget()
            return run()

        def removed(results):
            return Counter(it["kind"] for each in results for it in each.get("removed", ()))

        def outcome(results):
            return [(it["result"], it.get("action"), [*it.get("changes", ())]) for it in results]

        def fault(flaws):
            """In words; or "" if the flaws only change the outcome, or None if not even that."""
            try:
                results = self.tape.replay(afresh, flaws)
            except Exception:
                return _place_of(traceback.format_exc())
            if crashed := [it["comment"] for it in results if "Traceback" in it["comment"]]:
                return _place_of(crashed[0].replace("\\n", "\n"))
            if self.tape.deletes or removed(results) - removed(clean):
                return f"deletes: {self.tape.deletes or results[0].get('forced_by')}"
            return None if outcome(results) == outcome(clean) else ""

        clean = self.tape.record(afresh)
        assert all(each["result"] is not False for each in clean), str(clean)
        assert fault(()) is None, f"{name} cannot be replayed"
        return name, fault


class _Only:
    def __init__(self, kinds):
        self.names = lambda: kinds

    def __getattr__(self, name):
        return getattr(registry, name)


def _place_of(text):
    frames = re.findall(r'salt_ext/([\w/]+\.py)", line (\d+)', text)
    errors = re.findall(r"(?m)^[\w.]*(?:Error|Exception|StopIteration).*", text)
    return f"{' < '.join(map(':'.join, frames[:-3:-1]))} {errors[-1][:100] if errors else text}"


def _culprits(fault, flaws):
    """One flaw may end a run before another is met, so a group with any effect is halved."""
    if not flaws or (found := fault(flaws)) is None:
        return
    half = len(flaws) // 2
    parts = [*_culprits(fault, flaws[:half]), *_culprits(fault, flaws[half:])] if half else []
    yield from parts or ([(flaws, found)] if found else [])


@pytest.fixture
def trials(minion, infra, monkeypatch):
    return Trials(minion, infra, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("kind", AWS_KINDS, ids=short)
def test_each_flaw_in_a_field_that_the_source_names(trials, kind):
    faults = {}
    for name, fault in trials.of(kind):
        flaws = [it for it in trials.tape.flaws if it.path.split(".")[-1] in _words_of_the_source()]
        if name == "prune":
            # It compares two reads, so it matters that they disagree about the marks.
            flaws = [it for it in flaws if re.search("[Tt]ag(s|Set|List)$", it.path)]
        elif name in ("plan absent", "absent elsewhere"):
            continue
        else:
            flaws = list(dict.fromkeys(it._replace(request=None) for it in flaws))
        for some, found in _culprits(fault, flaws):
            faults.setdefault(found, {}).setdefault(" + ".join(map(str, some)), name)

    assert not faults, "\n" + "\n".join(f"{it}: {list(faults[it].items())}" for it in faults)


@pytest.mark.slow
@pytest.mark.parametrize("kind", AWS_KINDS, ids=short)
def test_any_flaws_together(trials, kind):
    for name, fault in trials.of(kind):
        _holds_for_any(name, fault, list(trials.tape.flaws))


def _holds_for_any(name, fault, flaws):
    anywhere = st.sampled_from(flaws + [it._replace(request=None) for it in flaws])

    @settings(
        max_examples=6,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(anywhere, min_size=1, max_size=12))
    def holds(some):
        assert not (found := fault(some)), f"{name}: {found}: {list(map(str, some))}"

    holds()
