"""
A team's second month with one stack: files move, resources are copied, and runs are killed.

Nothing may be lost that a file still declares or that salt-ext did not make. And since refusing
everything would keep that promise too, the way on that the messages give must remove all the rest.
"""

import contextlib
import json
import random
import re
import shlex
import shutil
from dataclasses import dataclass, field

from salt_ext.sandbox import Faults
from salt_ext.sandbox.cloud import ALWAYS
from salt_ext.stack import text
from tests.torture.history_kinds import KINDS, Kind, as_first_released
from tests.torture.trials import begin, is_write

STEPS = 14
_OPTIONS = {"stack": "shop", "delete_data": True, "progress": False}
_FILE_NAMES = ("web{}", "app.part{}", "my jobs{}")
_BETWEEN_RUNS = 120
"""Seconds. A killed run's last write shows by then, as another machine needs it to."""


@dataclass(frozen=True)
class State:
    kind: Kind
    name: str

    def as_text(self, saltenv):
        name = self.name.replace(saltenv, "{{ saltenv }}") if self.name[-1] in "048" else self.name
        arguments = [{key: value} for key, value in self.kind.arguments]
        return f"{name}{self.kind.suffix}:\n  {self.kind.module}.present: {json.dumps(arguments)}\n"


@dataclass(frozen=True)
class Held:
    """A resource that the sandbox holds, and the state whose name it has."""

    state: State
    id: str

    def __repr__(self):
        return f"{self.state.kind.module} {self.state.name} ({self.id})"


@dataclass(eq=False)
class Tree:
    """The files of one saltenv of one repository."""

    repository: str
    saltenv: str
    files: dict[str, list[State]] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)
    """The files that were deleted or renamed."""
    applied: set[Held] = field(default_factory=set)
    """What its runs have made or found. Only of that can another tree's run know."""

    def states(self, files=None):
        return [
            each for name in (self.files if files is None else files) for each in self.files[name]
        ]

    def __str__(self):
        return f"{self.repository}/{self.saltenv}"


class Oracle:
    """Knows who made each resource, from nothing but when it appeared in the sandbox."""

    def __init__(self, cloud, trees):
        self.cloud, self.trees = cloud, trees
        self.states, self.made, self.foreign = [], set(), set()

    def held(self):
        return {Held(state, each) for state in self.states for each in state.kind.ids(state.name)}

    def after_work_by_hand(self, deleted=None):
        self._forget({deleted})
        self.foreign = self.held() - self.made

    @contextlib.contextmanager
    def judging(self, tree, destroyed):
        """Watch a run of ``tree`` after each write, so that no remake can hide a loss."""
        before, lost = self.held(), set()
        watch = self.cloud.after(
            "*", lambda _: lost.update(before - self.held()), when=is_write, times=ALWAYS
        )
        try:
            yield
        finally:
            watch.times = 0
        self.cloud.world.clock.sleep(_BETWEEN_RUNS)
        now = self.held()
        tree.applied -= {each for each in before if each.state in destroyed}
        for each in lost | (before - now):
            assert each not in self.foreign, f"{each} is lost, which salt-ext did not make"
            declaring = [
                str(it)
                for it in self.trees
                if each.state in it.states()
                and (each.state not in destroyed if it is tree else each in it.applied)
            ]
            assert not declaring, f"{each} is lost, which {declaring} still declares"
        self._forget(lost | (before - now))
        declared = {each for each in self.foreign if each.state in tree.states()}
        self.foreign -= {each for each in declared if each.state.kind.is_taken_back(each.id)}
        new = now - self.made - self.foreign
        self.made |= new
        tree.applied |= new
        assert len({each.state for each in self.made}) == len(self.made), f"{new} is made twice"

    def _forget(self, lost):
        self.made -= lost
        for tree in self.trees:
            tree.applied -= lost


class History:
    def __init__(self, cloud, minion, infra, seed):
        self.cloud, self.minion, self.infra = cloud, minion, infra
        self.dice, self.log = random.Random(seed), []
        self.kinds = [each(cloud) for each in self.dice.sample(KINDS, 4)]
        self.trees = [Tree("ours", "base")]
        self.oracle = Oracle(cloud, self.trees)
        self.folders = {each: infra.root / "history" / each for each in ("base", "dev")}
        self._file_count = 0

    # What users do to their files.

    def add_state(self, tree, file=None):
        name = f"{tree.saltenv}{len(self.oracle.states) + 10}"
        state, file = State(self.dice.choice(self.kinds), name), file or self._some_file(tree)
        self.oracle.states.append(state)
        tree.files.setdefault(file, []).append(state)
        self.log.append(f"{tree}: add {state.kind.module} {name} to {file}")

    def drop_state(self, tree):
        if len(tree.states()) > 1:
            self.log.append(f"{tree}: drop {self._take_state(tree).name}")

    def move_state(self, tree):
        state, file = self._take_state(tree), self._some_file(tree)
        tree.files.setdefault(file, []).append(state)
        self.log.append(f"{tree}: move {state.name} to {file}")

    def rename_file(self, tree):
        old, new = self.dice.choice(list(tree.files)), self._new_file()
        tree.files[new] = tree.files.pop(old)
        tree.gone.add(old)
        self.log.append(f"{tree}: rename {old} to {new}")

    def delete_file(self, tree):
        file = self.dice.choice(list(tree.files))
        if len(tree.states()) > len(tree.files[file]):
            del tree.files[file]
            tree.gone.add(file)
            self.log.append(f"{tree}: delete {file}")

    def add_tree(self, _):
        """A second saltenv has the file names of the first, and a second repository has others."""
        repository, saltenv = self.dice.choice([("ours", "dev"), ("theirs", "base")])
        if not any((it.repository, it.saltenv) == (repository, saltenv) for it in self.trees):
            self.trees.append(tree := Tree(repository, saltenv))
            files = list(self.trees[0].files) if repository == "ours" else [self._new_file()] * 2
            for file in files[:2]:
                self.add_state(tree, file)
            self.run(tree, "apply")

    def share_state(self, tree):
        """Another tree declares the resource too. Both apply it, or neither could know."""
        state, other = self.dice.choice(tree.states()), self.dice.choice(self.trees)
        if state not in other.states():
            file = self._some_file(other)
            other.files.setdefault(file, []).append(state)
            self.log.append(f"{other}: add {state.name} of {tree} to {file}")
            self.run(tree, "apply")
            self.run(other, "apply")

    # What people do in the cloud and to their machines.

    def copy(self, _):
        if held := self._some_resource(lambda it: it.state.kind.copy):
            held.state.kind.copy(held.id, held.state.name)
            self.oracle.after_work_by_hand()
            self.log.append(f"copy {held} with its tags")

    def remake(self, _):
        """Marks that name no resource are believed, so only one with a whole record is remade."""
        if held := self._some_resource(self._cannot_be_mistaken):
            held.state.kind.remake(held.id, held.state.name)
            self.oracle.after_work_by_hand(deleted=held)
            self.log.append(f"remake {held} by hand")

    def mark_as_first_released(self, _):
        """Those marks have no room for a second saltenv, so what two trees declare is left out."""
        for held in self.oracle.made:
            kind = held.state.kind
            shared = sum(held.state in each.states() for each in self.trees) > 1
            if not shared and (marks := kind.marks(held.id)):
                kind.set_marks(held.id, as_first_released(marks))
        self.log.append("mark everything as the first release did")

    def change_machine(self, _):
        self.infra.forget()
        self.log.append("go to another machine")

    # Runs.

    def some_run(self, tree):
        dice = self.dice
        files = [it for it in tree.files if dice.random() < 0.6] if dice.random() < 0.6 else []
        command = dice.choice(["apply"] * 5 + ["destroy"])
        options = {"prune": dice.random() < 0.75}
        options["confirm"] = command == "destroy" or dice.random() < 0.75
        retire = sorted(tree.gone - set(tree.files))
        if options["prune"] and retire and dice.random() < 0.6:
            options["retire"] = ",".join(retire)
        kill = dice.choice([0, 0, 1, 2, 3]) if dice.random() < 0.25 else None
        self.run(tree, command, files if tree.states(files) else None, kill, **options)

    def run(self, tree, command, files=None, kill=None, **options):
        """Run ``command``, and kill it after that many writes. Returns the report, if any."""
        files = files or list(tree.files)
        self._check_out(tree.repository)
        killing = "" if kill is None else f", killed after write {kill}"
        self.log.append(f"{tree}: infra.{command} {files} {options}{killing}")

        def call():
            return self.infra(command, *files, saltenv=tree.saltenv, **_OPTIONS, **options)

        with self.oracle.judging(tree, tree.states(files) if command == "destroy" else []):
            if kill is not None:
                self.minion.killed(self.cloud, "*", call, when=is_write, skip=kill)
                return None
            report = call()
            self.log += [f"    {line}" for line in text.render(report, False).splitlines()]
        assert "Traceback" not in str(report)
        if command == "apply":
            self._check_apply(tree, tree.states(files), report)
        return report

    def _check_apply(self, tree, states, report):
        """An apply converges, unless it asks for `confirm` or somebody's namesake is in its way."""
        held = {each for each in self.oracle.held() if each.state in states}
        if report["retcode"] == 0:
            assert {each.state for each in held} == set(states), "a declared resource is missing"
            tree.applied |= held
        elif "confirm=True" not in report.get("error", ""):
            assert "error" not in report, "the apply is refused"
            failed = {it["name"].lower() for it in report["states"] if it["outcome"] == "failed"}
            taken = {it.state.name + it.state.kind.suffix for it in self.oracle.foreign}
            assert failed <= taken, f"{failed - taken} failed"

    def take_down(self):
        """Destroy every tree, and then do what the messages say."""
        for tree in self.trees:
            self.run(tree, "destroy", prune=True, confirm=True)
        for tree in self.trees * 2:
            if self.oracle.made:
                self._follow_advice(tree)
        assert not self.oracle.made, f"no message leads to the removal of {self.oracle.made}"

    def _follow_advice(self, tree):
        said = text.render(self.run(tree, "destroy", prune=True, confirm=True), False)
        for held in self.oracle.foreign:
            lines = [it for it in said.splitlines() if held.state.name in it.lower()]
            if any("is a copy" in each for each in lines) and held.state.kind.copy:
                held.state.kind.set_marks(held.id, {})
                self.log.append(f"take salt-ext's tags off {held}")
        if found := re.findall(r"'retire=[^']+'|retire=\S+(?=\.$| confirm=)", said, re.M):
            names = {it for each in found for it in shlex.split(each)[0][7:].split(",")}
            self.run(tree, "destroy", prune=True, confirm=True, retire=",".join(sorted(names)))

    def live(self):
        """Bring a stack up, and then run after every change or two."""
        for file in [self._new_file(), self._new_file()] * 3:
            self.add_state(self.trees[0], file)
        self.run(self.trees[0], "apply")
        weights = {
            self.add_state: 2,
            self.drop_state: 4,
            self.move_state: 4,
            self.rename_file: 2,
            self.delete_file: 1,
            self.add_tree: 4,
            self.share_state: 2,
            self.copy: 3,
            self.remake: 3,
            self.mark_as_first_released: 1,
            self.change_machine: 1,
        }
        for change in self.dice.choices(list(weights), list(weights.values()), k=STEPS):
            change(tree := self.dice.choice(self.trees))
            if self.dice.random() < 0.6:
                self.some_run(tree)

    def _new_file(self):
        self._file_count += 1
        return self.dice.choice(_FILE_NAMES).format(self._file_count)

    def _some_file(self, tree):
        return self.dice.choice([*tree.files, *tree.files, self._new_file()])

    def _take_state(self, tree):
        states = self.dice.choice([each for each in tree.files.values() if each])
        return states.pop(self.dice.randrange(len(states)))

    def _some_resource(self, fits):
        found = sorted(filter(fits, self.oracle.made), key=lambda each: each.state.name)
        return self.dice.choice(found) if found else None

    def _cannot_be_mistaken(self, held):
        namesakes = held.state.kind.ids(held.state.name)
        return all("id=" in held.state.kind.marks(it).get("record", "") for it in namesakes)

    def _check_out(self, repository):
        for folder in self.folders.values():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        for tree in (each for each in self.trees if each.repository == repository):
            for name, states in tree.files.items():
                path = self.folders[tree.saltenv] / f"{name.replace('.', '/')}.sls"
                path.parent.mkdir(exist_ok=True)
                path.write_text("".join(each.as_text(tree.saltenv) for each in states))


def trial(cloud, minion, infra, seed):
    begin(cloud, minion, Faults(seed=seed, lag=seed % 2))
    history = History(cloud, minion, infra, seed)
    roots = {name: [str(it)] for name, it in history.folders.items()}
    try:
        with infra.with_roots(roots):
            history.live()
            history.take_down()
    except AssertionError as error:
        raise AssertionError("\n".join([str(error), "The history:", *history.log])) from None
    assert not cloud.crashes, cloud.crashes
    return True
