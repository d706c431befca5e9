"""
Sorts what a stack owns and the run does not declare, and so decides what a prune may delete.

An orphan is a resource that a file of this run, in this environment, once declared, and that
nothing else may declare now. When in doubt, a resource is not an orphan.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from salt_ext.core import ownership, registry, usage
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.leftovers import retire_option
from salt_ext.salt_io.compat import Result
from salt_ext.stack import needs
from salt_ext.stack.coverage import Coverage
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.owned import Owned, list_owned, list_whole
from salt_ext.stack.places import Places
from salt_ext.stack.sls_files import Retired, SlsFiles, retire_argument, sls_name


@dataclass
class Census:
    """What the stacks of a run own, and what a prune would do with it."""

    stacks: list[str] = field(default_factory=list)
    owned: list[Owned] = field(default_factory=list)
    orphans: list[Owned] = field(default_factory=list)
    needed: dict[Owned, str] = field(default_factory=dict)
    """The orphans that stay all the same, each with what needs it."""
    held_back: dict[Owned, str] = field(default_factory=dict)
    """What would be an orphan if nothing else might declare it, each with the reason."""
    shared: list[Owned] = field(default_factory=list)
    """Those of ``held_back`` that another environment declares too. A prune leaves them to it."""
    missing_files: dict[Owned, list[str]] = field(default_factory=dict)
    """What belongs to files that are not there, each with the names that ``retire`` must give."""
    partly_retired: list[Owned] = field(default_factory=list)
    """What stays, and has a file on its marks that ``retire`` names."""
    excess: str | None = None
    """Why a prune needs ``confirm``, if it does."""
    failures: list[str] = field(default_factory=list)
    """The errors of the listings that failed."""
    notes: list[str] = field(default_factory=list)

    @property
    def prunable(self) -> list[Owned]:
        return [each for each in self.orphans if each not in self.needed]

    def check_prunable(self) -> None:
        if not self.stacks:
            raise InputError(
                "Only a stack knows what it owns, so `prune` needs `stack`: as an argument, in the "
                "profile or in the states."
            )
        _check_listed(self.failures)


def take_census(
    engine: Engine,
    nodes: Sequence[Node],
    results: Mapping[Node, Result],
    retire: Collection[str] = (),
    destroying: bool = False,
    everywhere: bool = True,
) -> Census:
    """
    List and sort what the stacks own, after a dry run of all states.

    When ``destroying``, the states go too, so what they name need not stay. Unless
    ``everywhere``, a provider with no state is searched only if the stack is known to have used it.
    """
    places, files = Places(engine, nodes), SlsFiles(engine.salt)
    sorter = _Sorter(files, Retired(files, retire), _list_stacks(engine, places, everywhere))
    census, coverage = sorter.census, Coverage(engine, places, nodes, results)
    undeclared = [each for each in census.owned if not coverage.covers(each)]
    sorter.sort(undeclared)
    sorter.note_former_files(list(filter(coverage.covers, census.owned)))
    staying = [] if destroying else nodes
    census.needed = needs.named_by_files(census.orphans, staying, files)
    sorted_out = {*census.orphans, *census.held_back}
    census.needed |= needs.used_by_resources(
        census.prunable,
        kept=[*census.needed, *census.held_back],
        bystanders=[
            *(each for each in undeclared if each not in sorted_out),
            *needs.as_declared(census.owned, [results[node] for node in staying if node.declared]),
        ],
    )
    census.excess = sorter.excess()
    return census


def confirm_orphans(engine: Engine, census: Census, coverage: Coverage) -> None:
    """List the orphans again, and drop those whose marks have changed or that a state has taken."""
    listed = [*census.orphans, *census.shared]
    kinds = dict.fromkeys(each.kind for each in listed)
    fresh, failures = list_owned(kinds, {(it.place, it.stack): None for it in listed})
    _check_listed(failures)
    marks = {each.key: each.resource.get("marks") for each in fresh}

    def is_unchanged(owned: Owned) -> bool:
        return marks.get(owned.key) == owned.resource.get("marks") and not coverage.covers(owned)

    census.orphans = list(filter(is_unchanged, census.orphans))
    census.shared = list(filter(is_unchanged, census.shared))


def _check_listed(failures: Sequence[str]) -> None:
    if failures:
        raise CloudError("\n".join(["Pruning is refused, since a listing failed.", *failures]))


def _list_stacks(engine: Engine, places: Places, everywhere: bool) -> Census:
    searches = {
        (it, stack): None for node, it in places.of.items() if (stack := places.stack_of(node))
    }
    given = [engine.options.stack] if engine.options.stack else []
    census = Census(sorted({*given, *(stack for _, stack in searches)}))
    replies = engine.history.batch.replies
    census.owned, census.failures = list_owned(registry.names(), searches, replies)
    for place, stack in searches:
        usage.note(place.cloud.cache, place.provider, stack)
    # The last state of a provider may just have been taken out.
    for provider, has_profile in places.unused() if census.stacks else ():
        stacks = [it for it in census.stacks if everywhere or places.has_used(provider, it)]
        try:
            census.owned += list_whole([(places.open(provider), stack) for stack in stacks])
        except CloudError as error:
            # Credentials in the environment may be there for something else.
            (census.failures if has_profile else census.notes).append(
                f"Could not look for orphans in {provider}, which no state uses: {error}"
            )
    return census


class _Sorter:
    """Decides by the files and the environments that each resource came from."""

    def __init__(self, files: SlsFiles, retired: Retired, census: Census) -> None:
        self.census, self._files, self._retired = census, files, retired
        self._saltenv = files.saltenv
        by_kind = defaultdict(list)
        for each in census.owned:
            files.read_origin(each, retired)
            by_kind[each.kind].append(each.resource)
        self._contested = {
            (kind, each) for kind, found in by_kind.items() for each in ownership.contested(found)
        }

    def sort(self, undeclared: Sequence[Owned]) -> None:
        elsewhere: Counter[tuple[str, str]] = Counter()
        for each in undeclared:
            saltenvs = [
                it for it in self._saltenvs(each) if not self._retired.has_all(it, each.files)
            ]
            if not each.files:
                self.census.notes.append(
                    f"{each.label} belongs to the stack {each.stack}, and does not say which SLS "
                    "declares it, so it is never pruned."
                )
            elif saltenvs and not self._is_here(each):
                elsewhere[each.stack, ", ".join(saltenvs)] += 1
            else:
                self._sort_own(each, [it for it in saltenvs if it != self._saltenv])
        self.census.notes += [
            f"The stack {stack} has {count} more from the saltenv {names}, which this run leaves."
            for (stack, names), count in elsewhere.items()
        ]
        in_use = {pair for each in self.census.owned for pair in self._origins(each)}
        self.census.notes += [
            f"`retire` names {given}, to which nothing in the stack belongs."
            for pair, given in self._retired.given.items()
            if pair not in in_use
        ]

    def note_former_files(self, declared: Sequence[Owned]) -> None:
        """Look for files that are gone on the marks of what the run declares, as after a rename."""
        missing: Counter[str] = Counter()
        for each in declared:
            if not self._retired.given.keys().isdisjoint(self._origins(each)):
                self.census.partly_retired.append(each)
            if self._saltenvs(each) == [self._saltenv]:
                others = self._files.other_files(each, self._retired)
                missing.update(name for name in others if not self._files.exists(name))
        self.census.notes += [
            f"The SLS {name} is not here, and has declared {count} of this run's resources too. If "
            f"it is no other repository's, apply once with prune=True {retire_option([name])}."
            for name, count in missing.items()
        ]

    def _sort_own(self, owned: Owned, other_saltenvs: Sequence[str]) -> None:
        """Sort a resource that this environment once declared."""
        census, files = self.census, self._files
        outside = files.other_files(owned, self._retired) if self._is_here(owned) else []
        if any(map(files.exists, outside)):
            # It is that file's, and an orphan only in a run that has the file.
            return
        if (owned.kind, owned.resource["id"]) in self._contested:
            census.held_back[owned] = (
                "its marks are on another resource too, so one of the two is a copy. Take the "
                "`salt-ext:` tags off the copy, and prune again."
            )
        elif sls := files.declaring(owned):
            census.held_back[owned] = (
                f"the SLS {sls} may declare it now. Run with {sls} too, or delete it with an "
                "`absent` state."
            )
        elif not owned.saltenvs and (found := files.declaring_in_other_saltenv(owned)):
            census.held_back[owned] = (
                f"its marks name no saltenv, and the SLS {found[1]} of the saltenv {found[0]} may "
                "declare it. Apply that saltenv once, or delete it with an `absent` state."
            )
        elif outside:
            census.missing_files[owned] = outside
        elif other_saltenvs:
            census.shared.append(owned)
            census.held_back[owned] = (
                f"the saltenv {', '.join(other_saltenvs)} declares it too. A prune leaves it to "
                "that saltenv, and the last one to drop it deletes it. If those files are gone, "
                f"add {retire_argument(other_saltenvs, owned.files)}."
            )
        else:
            census.orphans.append(owned)

    def excess(self) -> str | None:
        """Return why a prune needs to be confirmed: it takes half or more of one file."""

        def by_file(resources: Collection[Owned]) -> Counter[tuple[str, str]]:
            return Counter(key for each in resources for key in self._pruned_files(each))

        census = self.census
        owned, dropped = by_file(census.owned), by_file([*census.orphans, *census.shared])
        problems = [
            f"The SLS {key[1]} no longer declares {dropped[key]} of the {owned[key]} resources "
            f"that it has in the stack {key[0]}."
            for key in by_file(census.prunable)
            if dropped[key] * 2 >= owned[key]
        ]
        advice = "Check the files and the pillar. To prune that much, apply with confirm=True."
        return " ".join([*problems, advice]) if problems else None

    def _pruned_files(self, owned: Owned) -> set[tuple[str, str]]:
        """Return the stack with each file of a resource that is in the run, or is retired."""
        return {
            (owned.stack, name)
            for saltenv, name in self._origins(owned)
            if (saltenv == self._saltenv and name in self._files.in_run)
            or (saltenv, name) in self._retired.given
        }

    def _saltenvs(self, owned: Owned) -> list[str]:
        """Marks that name no environment count as this one's, until another's text objects."""
        return owned.saltenvs or [self._saltenv]

    def _is_here(self, owned: Owned) -> bool:
        return self._saltenv in self._saltenvs(owned)

    def _origins(self, owned: Owned) -> list[tuple[str, str]]:
        """Return each environment and SLS that may have declared a resource."""
        return [(env, sls_name(name)) for env in self._saltenvs(owned) for name in owned.files]
