"""The jobs that know stacks only by their marks: ``infra.stacks``, and a destroy without files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from salt_ext.core import interrupt, ownership, registry
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.resource import mark_of
from salt_ext.stack import destroy, inventory, report, teardown
from salt_ext.stack.engine import Engine
from salt_ext.stack.owned import Owned, list_kind, list_owned
from salt_ext.stack.places import Place, Places
from salt_ext.stack.report import Report
from salt_ext.stack.request import DestroyByName, Located
from salt_ext.stack.running import Config
from salt_ext.stack.sls_files import Retired, SlsFiles

_CONTESTED = "its marks are on another resource too. Take the `salt-ext:` tags off the copy."


def stacks(config: Config, request: Located) -> Report:
    """Return each stack that owns something in the places of the request."""
    if request.sls:
        raise InputError("`infra.stacks` asks the cloud, and takes no SLS names.")
    errors: list[Report] = []
    rows: dict[tuple[object, ...], list[Owned]] = defaultdict(list)
    with request.engine(config, test=True) as engine:
        seen = set()
        for place in _places(engine, request, Places(engine, []), errors):
            for each in _with_origins(engine, list(_marked(engine, place, errors))):
                # Every region lists the resources of a global kind.
                if each.key not in seen and request.stack in (None, each.stack):
                    seen.add(each.key)
                    rows[each.stack, place].append(each)
    found = sorted((_row(owned) for owned in rows.values()), key=str)
    count = len({each["name"] for each in found})
    summary = f"{count} stack{'s' * (count != 1)}."
    summary += f" Listings that failed: {len(errors)}." if errors else ""
    code = report.FAILED if errors else 0
    return report.finished(code, stacks=found, errors=errors, summary=summary)


def destroy_stack(config: Config, request: DestroyByName) -> Report:
    """Remove all that a stack owns in the places of the request, whichever files declared it."""
    assert request.stack
    test = request.test or not request.confirm or bool(config.get("test"))
    with request.engine(config, test) as engine:
        errors: list[Report] = []
        places = Places(engine, [])
        found = _places(engine, request, places, errors)
        places.used = found if request.lock or not test else []
        with places.leased(request.lock), interrupt.caught():
            owned, failures = list_owned(registry.names(), [(it, request.stack) for it in found])
            if failures := [*map(report.failed_place, errors), *failures]:
                head = "Nothing was removed, since a listing failed."
                raise CloudError("\n".join([head, *failures]))
            own = _of_one_saltenv(_with_origins(engine, owned), request.saltenv)
            shared = [each for each in own if len(each.saltenvs) > 1]
            reasons = dict.fromkeys(_contested(owned), _CONTESTED)
            reasons |= {each: _declared_in_others(each, request.saltenv) for each in shared}
            going = [each for each in own if each not in reasons]
            nodes = teardown.removals(engine, [], going, owned)
            states = destroy.remove(config, engine, request, nodes, shared)
    left = [destroy.left_entry(it.kind, it.resource, reasons[it]) for it in own if it in reasons]
    for each in states:
        del each["orphan"]
    where = "; ".join(" ".join(filter(None, _where(each).values())) for each in found)
    notes = [f"The stack {request.stack} was sought in: {where}."]
    if not owned:
        notes.append("It owns nothing there. `infra.stacks regions=all` shows where each stack is.")
    return destroy.summarize(states, left, test) | {"notes": notes}


def _places(engine: Engine, request: Located, places: Places, errors: list[Report]) -> list[Place]:
    """Open each profile and region of the request. Those that fail are added to ``errors``."""
    found = []
    for provider, profile in inventory.accounts(engine.scope, request):
        runner = registry.provider(provider).runner
        try:
            account = places.open(provider, profile=profile)
            if asked := getattr(request, f"{runner.PLACE}s"):
                names = runner.places(account.cloud, asked)
                found += [
                    places.open(provider, profile=profile, **{runner.PLACE: it}) for it in names
                ]
            else:
                found.append(account)
        except CloudError as error:
            errors.append(
                {"provider": provider, "profile": profile, "region": None, "error": str(error)}
            )
    return found


def _marked(engine: Engine, place: Place, errors: list[Report]) -> Iterator[Owned]:
    """Yield what any stack owns in one place. A kind that cannot be listed hides no other."""
    provider = registry.provider(place.provider)
    failed: dict[str, list[str]] = defaultdict(list)
    for name in (each for each in registry.names() if registry.provider(each) is provider):
        kind = registry.kind(name)
        try:
            whole = kind.exportable and _where(place)["region"]
            if not whole and hasattr(provider.runner, "stack_names"):
                # The kind cannot be listed whole here, but its provider knows which stacks use it.
                yield from list_kind(
                    name, [(place, it) for it in provider.runner.stack_names(place.cloud)]
                )
                continue
            for each in kind.find(place.cloud):
                stack = mark_of(each, "stack")
                if stack and mark_of(each, "kind") in (None, name) and not kind.is_part(each):
                    yield Owned(name, each, stack, place)
        except CloudError as error:
            failed[str(error)].append(name)
    errors += [
        _where(place) | {"error": f"Could not list {', '.join(kinds)}: {error}"}
        for error, kinds in failed.items()
    ]


def _with_origins(engine: Engine, owned: list[Owned]) -> list[Owned]:
    files = SlsFiles(engine.salt)
    for each in owned:
        files.read_origin(each, Retired(files, ()))
    return owned


def _of_one_saltenv(owned: Sequence[Owned], saltenv: str | None) -> list[Owned]:
    """Return what is to go. Where environments share a stack's name, the request must pick one."""
    saltenvs = sorted({name for each in owned for name in each.saltenvs})
    if saltenv is None and len(saltenvs) > 1:
        raise InputError(
            f"The stack has resources from the saltenvs {', '.join(saltenvs)}. Destroy one at a "
            f"time, as with saltenv={saltenvs[0]}."
        )
    if saltenv is None:
        return list(owned)
    if unrecorded := [each for each in owned if not each.saltenvs]:
        raise InputError(
            f"The marks of {unrecorded[0].label} name no saltenv, so it may be any saltenv's. "
            "Apply the stack's files once in each saltenv, or name the files to destroy."
        )
    return [each for each in owned if saltenv in each.saltenvs]


def _contested(owned: Sequence[Owned]) -> Iterator[Owned]:
    for kind in dict.fromkeys(each.kind for each in owned):
        alike = [each for each in owned if each.kind == kind]
        ids = ownership.contested(each.resource for each in alike)
        yield from (each for each in alike if each.resource["id"] in ids)


def _declared_in_others(owned: Owned, saltenv: str | None) -> str:
    others = ", ".join(each for each in owned.saltenvs if each != saltenv)
    return f"the saltenv {others} declares it too. To delete it, destroy it there too."


def _where(place: Place) -> Report:
    runner = registry.provider(place.provider).runner
    region = place.arguments.get(runner.PLACE) or getattr(place.cloud.profile, runner.PLACE, None)
    try:
        region = region or " ".join(runner.pinned(place.cloud).values())
    except CloudError:
        region = None
    return {"provider": place.provider, "profile": place.arguments.get("profile"), "region": region}


def _row(owned: Sequence[Owned]) -> Report:
    return {
        "name": owned[0].stack,
        **_where(owned[0].place),
        "resources": len(owned),
        "kinds": dict(sorted(Counter(each.kind for each in owned).items())),
        "saltenvs": sorted({name for each in owned for name in each.saltenvs}),
        "sls": sorted({name for each in owned for name in each.files}),
    }
