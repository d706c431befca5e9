"""Finds the orphans that must stay, because a state names them or a staying resource uses them."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from salt_ext.core import registry
from salt_ext.core.fields import Ref
from salt_ext.core.references import shown_by
from salt_ext.core.resource import Resource
from salt_ext.salt_io.compat import Result
from salt_ext.stack.declared import arguments_of, deferred_links, kind_named
from salt_ext.stack.graph import Node
from salt_ext.stack.index import Index
from salt_ext.stack.owned import Owned, normalized
from salt_ext.stack.sls_files import SlsFiles


def references_shown(kind: str, resource: Resource) -> Iterator[tuple[Ref, str]]:
    """Yield each reference that a resource shows, with the id, ARN or name that it holds."""
    for argument in registry.kind(kind).references:
        if argument.ref:
            values = shown_by(resource, argument)
            yield from ((argument.ref, each) for each in values if isinstance(each, str))


def needs_target(ref: Ref) -> bool:
    """Return whether a resource stops working without what this reference names."""
    return not ref.host and (ref.holds or not ref.serves)


def is_needed_by_target(ref: Ref) -> bool:
    """Return whether what this reference names relies on the resource, as on a route table."""
    return ref.serves or ref.host


def recorded_uses(resources: Sequence[Owned]) -> Iterator[tuple[Owned, Owned]]:
    """
    Yield pairs of a user and what it uses, for kinds whose arguments do not declare references.

    Such a resource lists under ``refers_to`` the ids and ARNs that it holds, and under
    ``known_as`` the texts by which others may refer to it.
    """
    known: dict[str | None, list[Owned]] = defaultdict(list)
    for each in resources:
        found = each.resource
        for text in {found["id"], found.get("arn"), *found.get("known_as", ())}:
            known[text].append(each)
    for user in resources:
        for text in user.resource.get("refers_to", ()):
            yield from ((user, used) for used in known.get(text, ()) if used is not user)


def as_declared(owned: Sequence[Owned], results: Iterable[Result]) -> Iterator[Owned]:
    """Yield the resources whose states say in ``refers_to`` what they will use, with that list."""
    returned = (each.get("resource") or {} for each in results if each.get("action") != "delete")
    uses = {each["id"]: each["refers_to"] for each in returned if "refers_to" in each}
    for each in (each for each in owned if each.resource["id"] in uses):
        refers_to = uses[each.resource["id"]]
        yield dataclasses.replace(each, resource=each.resource | {"refers_to": refers_to})


def named_by_files(
    orphans: Sequence[Owned], nodes: Sequence[Node], files: SlsFiles
) -> dict[Owned, str]:
    """Return the orphans that a state of the run or another SLS names, each with who names it."""
    users: dict[tuple[str, str], Node] = {}
    making = [node for node in nodes if not (node.declared and node.declared.removes)]
    index = Index([node for node in making if node.declared])
    for node in making:
        if node.declared:
            # A name that the run declares means that state's resource, and not a namesake.
            links = [link for link in node.declaration.links if not index.linked(node, link)]
        else:
            links = [
                it for value in arguments_of(node.low).values() for it in deferred_links(value)
            ]
            links = [link for link in links if (link.kind, link.name) not in index.by_name]
        users |= {(link.kind, normalized(link.name)): node for link in links}
    texts = {node: repr(arguments_of(node.low)) for node in making} if orphans else {}
    named = {}
    for orphan in orphans:
        found = [users[orphan.kind, name] for name in orphan.names if (orphan.kind, name) in users]
        # Jinja may have put an id or an ARN into any argument.
        found = found or [node for node, text in texts.items() if orphan.is_mentioned_in(text)]
        if found:
            named[orphan] = f"the state {min(str(node.low['__id__']) for node in found)}"
        elif sls := files.naming(orphan):
            named[orphan] = f"the SLS {sls}"
    return named


def used_by_resources(
    orphans: Collection[Owned], kept: Collection[Owned], bystanders: Collection[Owned]
) -> dict[Owned, str]:
    """
    Return the orphans that staying resources need, directly or not, each with the resource.

    Those in ``kept`` would have gone with the orphans, so they also keep what serves them, as a
    subnet keeps its route table. ``bystanders`` keep only what they name.
    """
    everything = [*orphans, *kept, *bystanders]
    by_name: dict[tuple[str, str], list[Owned]] = defaultdict(list)
    for each in everything:
        for name in each.names:
            by_name[each.kind, name].append(each)
    needs: dict[Owned, list[Owned]] = defaultdict(list)
    only_naming = set(bystanders)
    for each in everything:
        for ref, value in references_shown(each.kind, each.resource):
            for target in by_name.get((kind_named(ref), normalized(value)), ()):
                if needs_target(ref) and (ref.holds or not ref.late or each not in only_naming):
                    needs[each].append(target)
                if is_needed_by_target(ref) and target not in only_naming:
                    needs[target].append(each)
    for user, target in recorded_uses(everything):
        needs[user].append(target)
    free, used = set(orphans), {}
    queue = [*kept, *bystanders]
    for user in queue:
        for needed in (each for each in needs[user] if each in free):
            free.remove(needed)
            used[needed] = user.label
            queue.append(needed)
    return used
