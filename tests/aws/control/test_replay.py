"""
Replays what AWS really answered, through real states.

The recordings are not part of the project; without them this is skipped. `REPLAY_EVERY=20` takes
every twentieth, `REPLAY_ONLY=Lambda` those whose name matches, and `-s` prints the counts.
"""

import json
import os
import re
from collections import Counter

import pytest

from tests.aws.control.recordings import (
    PAIRS,
    Recording,
    as_text,
    changed,
    counterpart,
    leaves,
    pairs,
)
from tests.aws.control.schemas import documents

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PAIRS.exists(), reason="the recordings are not here"),
]


@pytest.fixture
def replayed(cloud, minion, apply):
    """Yield each recording once a state has created its resource, with a function to run it."""

    def each():
        schemas = {it["typeName"]: it for it in documents()}
        chosen = [it for it in pairs() if re.search(os.environ.get("REPLAY_ONLY", ""), it["case"])]
        for pair in chosen[:: int(os.environ.get("REPLAY_EVERY", 1))]:
            recording = Recording(pair, schemas[pair["type"]])

            def run(properties=recording.declared, test=False, it=recording):
                given = {"type": it.type, "properties": properties, "stack": "replay"}
                consent = {"replace": True, "delete_data": True}
                # With `retry` a state skips the batched first look, which halves the dry runs.
                once = {"retry": {"attempts": 1}} if test else {}
                return apply("aws_resource.present", it.name, test, **given, **consent, **once)

            cloud.reset()
            minion.forget()
            recording.serve(cloud)
            created = run()
            minion.forget()
            yield recording, run, created

    return each()


def test_every_type_rests_on_a_second_run_from_another_machine(cloud, replayed):
    counts, types, restless = Counter(), set(), {}
    for recording, run, created in replayed:
        writes = len(cloud.writes())
        again = run()
        counts["recordings"] += 1
        counts["respelt"] += " AWS " in created["comment"]
        types.add(recording.type)
        if created["result"] is not True:
            restless[recording.case] = created["comment"]
        elif (again["result"], again["changes"], cloud.writes()[writes:]) != (True, {}, []):
            restless[recording.case] = f"{again['comment']} {again['changes']}"
    print(dict(counts), f"{len(types)} types; not at rest:", json.dumps(restless, indent=1))
    assert restless == {}


def test_any_one_value_that_changes_is_seen(cloud, clock, replayed):
    counts, missed, unchecked = Counter(), [], Counter()

    def judge(where, recording, path, results):
        result = next((it for it in results if "Bad arguments" not in it["comment"]), None)
        if not result:
            verdict = "has no other valid value"
        elif result["changes"]:
            verdict = "seen"
        else:
            verdict = "missed" if result["result"] else "seen, and the state fails"
        counts[f"{where}: {verdict}"] += 1
        if verdict == "missed":
            missed.append(f"{where}: {recording.case}: {as_text(path)}")
        elif verdict != "seen":
            unchecked[f"{where}: {verdict}: {recording.type} {as_text(path)}"] += 1

    for recording, run, created in replayed:
        assert created["result"], created["comment"]
        clock.sleep(60)
        (held,) = cloud.true_properties(recording.type).values()
        shown = recording._shown(held, "")

        def after_edit(path, value, recording=recording, run=run):
            recording.edit = path, value
            result, recording.edit = run(test=True), None
            return result

        for path, value in leaves(recording.declared):
            files = (changed(recording.declared, path, it) for it in recording.others(path, value))
            judge("file", recording, path, (run(each, test=True) for each in files))
            if recording.node(path).write_only:
                counts["cloud: write-only"] += 1
            elif not (there := counterpart(recording.declared, shown, path)):
                counts["cloud: not in the read"] += 1
                unchecked[f"cloud: not in the read: {recording.type} {as_text(path)}"] += 1
            else:
                edits = [it for it in recording.others(*there) if it != value]
                judge("cloud", recording, path, (after_edit(there[0], it) for it in edits))
    print(json.dumps([counts, unchecked, missed], indent=1, sort_keys=True))
    assert missed == []
