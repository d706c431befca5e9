"""
Finds the resources of one type.

A state's resource is found by the identifier that the ledger has for the state's name. Only if the
ledger has none is it sought: by the identifier that the properties give, or else in a listing.
"""

import re
from collections.abc import Iterator, Sequence

from salt_ext.aws.client import Account
from salt_ext.aws.control import ledger, listing
from salt_ext.aws.control.declared import Declared, id_of, is_local, type_in
from salt_ext.aws.control.intents import Intents, was_deleted
from salt_ext.aws.control.ledger import Pointer
from salt_ext.aws.control.observed import Observed, read_properties
from salt_ext.aws.control.schema import Json
from salt_ext.aws.control.values.spelling import is_arn
from salt_ext.core import clock
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.finder import Finder
from salt_ext.core.resource import Resource, Where
from salt_ext.core.wait import NotYet, within

_CONTAINER = re.compile(r".(Id|Arn|Identifier)$")
_NOT_A_VERDICT = ("ThrottlingException", "Timeout", "NoReply")
"""The errors of a read that say nothing about the resource."""


class Lookup(Finder[Account]):
    def __init__(self, declared: Declared, in_any_scope: bool = False) -> None:
        """With ``in_any_scope``, a parent that is not given may be any, not only the default."""
        self.declared, self.schema = declared, declared.schema
        self._scope = declared.some(self.schema.scope) if in_any_scope else declared.scope
        vars(self).update(name=f"aws_resource.{self.schema.type}", noun=self.schema.type)
        self.dead_pointers: list[Pointer] = []
        """This stack's pointers, of the name that was last sought, that lead to nothing."""
        self.elsewhere: list[Observed] = []
        """This stack's resources of that name in another parent."""

    def search(self, aws: Account, name: str) -> list[Resource]:
        """Return the resources that a state of this name may mean."""
        if is_arn(name) and not is_local(aws, name):
            raise InputError(
                f"The ARN {name} is not in the account {aws.account()} and the region "
                f"{aws.region} of this state. Correct it, or give that `profile` and `region`."
            )
        found = self.find(aws, [name])
        # The journal adds what this name has just made, in whatever parent.
        return [it for it in found if type_in(name) or self._is_in_scope(Observed.last(aws, it))]

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if names is None:
            ids = (id_of(self.schema.type, it) for it in listing.listed(aws, self.declared))
            return [each.resource for it in ids if (each := self.get(aws, it))]
        by_id = [each.resource for it in names if type_in(it) and (each := self.get(aws, it))]
        return by_id + [
            {**each.resource, "name": name}
            for name in names
            if not type_in(name)
            for each in self._named(aws, name)
        ]

    def dead_pointers_of(self, aws: Account, name: str) -> list[Pointer]:
        own = [it for it in ledger.pointers(aws, self.schema.type, name) if it.stack == aws.stack]
        self._recorded(aws, name, own, Intents(aws, self.declared, own))
        return self.dead_pointers

    def get(
        self, aws: Account, resource_id: str, intents: Intents | None = None
    ) -> Observed | None:
        """Read one resource and its ledger entry."""
        held = read_properties(aws, self.schema, resource_id.partition("|")[2])
        return None if held is None else self._with_entry(aws, resource_id, held, intents)

    def _with_entry(
        self, aws: Account, resource_id: str, held: Json, intents: Intents | None
    ) -> Observed:
        entry = ledger.entry_of(aws, resource_id)
        observed = Observed(self.schema, resource_id, held, has_ledger=not ledger.is_denied(aws))
        observed = observed.with_entry(
            None if entry and was_deleted(aws, observed, entry) else entry
        )
        if not observed.entry and (observed.is_copy or not self.schema.tag_property):
            if intents is None:
                name = observed.tag_marks.get("name")
                intents = Intents(aws, self.declared, ledger.pointers(aws, self.schema.type, name))
            observed = intents.applied_to(observed)
        return observed.kept(aws)

    def _named(self, aws: Account, name: str) -> list[Observed]:
        pointers = ledger.pointers(aws, self.schema.type, name)
        self.dead_pointers, self.elsewhere = [], []
        intents = Intents(aws, self.declared, pointers)
        own = [each for each in pointers if each.stack == aws.stack]
        if recorded := self._recorded(aws, name, own, intents):
            return recorded
        others = [each for each in pointers if each not in own]
        found = [*self._recorded(aws, name, others, intents), *self._sought(aws, name, intents)]
        return list({each.id: each for each in found}.values())

    def _recorded(
        self, aws: Account, name: str, pointers: list[Pointer], intents: Intents
    ) -> list[Observed]:
        found: dict[str, Observed] = {}
        for pointer in pointers:
            reads = list(self._led_to(aws, pointer, intents))
            is_own = pointer.stack == aws.stack
            if is_own and not reads and (pointer.id or not intents.is_running(pointer)):
                self.dead_pointers.append(pointer)
            for each in (each for each in reads if each.marks.get("name") == name):
                if self._is_in_scope(each):
                    found[each.id] = each
                elif is_own:
                    self.elsewhere.append(each)
        # A replace that was cut short has yet to delete the predecessor, which may have no pointer.
        for old in {each.marks.get("replaces", each.id) for each in found.values()} - found.keys():
            if predecessor := self.get(aws, old, intents):
                found[old] = predecessor
        return list(found.values())

    def _led_to(self, aws: Account, pointer: Pointer, intents: Intents) -> Iterator[Observed]:
        """Yield the resource that a pointer was written for, if that still exists."""
        if not pointer.id:
            for each in (self.get(aws, it, intents) for it in intents.candidates(pointer)):
                if each and each.marks.get("token") == pointer.token:
                    yield each if not each.is_saved else each.unsaved(aws)
            return

        def probe() -> Observed:
            # The entry may show later than the pointer, which would then be erased as dead.
            if (observed := self.get(aws, str(pointer.id), intents)) and observed.entry:
                return observed
            raise NotYet("not visible")

        # Another machine may have made it a moment ago. Our own delete is in the journal.
        deleted = {
            it for entry in aws.journal(self.name).recent() if entry.tokens for it in entry.ids
        }
        lag = 0 if pointer.id in deleted else pointer.at + aws.window - clock.now()
        observed = within(min(lag, aws.window), f"{self.noun} {pointer.id} to show", probe)
        if observed:
            yield observed

    def _sought(self, aws: Account, name: str, intents: Intents) -> list[Observed]:
        schema, declared = self.schema, self.declared
        if schema.has_own_identifier or (is_arn(name) and len(schema.identifiers) == 1):
            is_whole = len(schema.identifiers) == name.count("|") + 1 and not declared.properties
            by_name = is_whole or not schema.has_own_identifier
            identifier = name if by_name else declared.identifier
            found = identifier and self.get(aws, id_of(schema.type, identifier), intents)
            return [found] if found else []
        can_list = (
            "list" in schema.handlers and set(schema.needed_to_list) <= declared.properties.keys()
        )
        if not can_list or not (declared.key or schema.name_property or schema.tag_property):
            if ledger.is_denied(aws):
                raise ledger.needed(f"tell one {schema.type} from another")
            return []
        # A run reads each listed resource once, and after that only those that it seeks.
        seen: dict[str, Json | None] = aws.memo.setdefault(self.name, {})
        matches = []
        for identifier in listing.candidates(aws, declared, name):
            resource_id = id_of(schema.type, identifier)
            if resource_id not in seen or self._is_meant(name, resource_id, seen[resource_id]):
                held = seen[resource_id] = self._read_if_possible(aws, name, identifier)
                if held is not None and self._is_meant(name, resource_id, held):
                    matches.append(self._with_entry(aws, resource_id, held, intents))
        return [each for each in matches if self._is_in_scope(each)]

    def _read_if_possible(self, aws: Account, name: str, identifier: str) -> Json | None:
        """Somebody else's resource that cannot be read must not fail this state."""
        try:
            return read_properties(aws, self.schema, identifier)
        except ProviderError as error:
            words = {name, *map(str, self.declared.some(self.declared.key).values())}
            if error.code in _NOT_A_VERDICT or words & set(re.split("[/:|]", identifier)):
                raise
            entry = ledger.entry_of(aws, id_of(self.schema.type, identifier))
            if entry and entry.marks.get("name") == name:
                raise
            aws.warn(f"The {self.noun} {identifier} cannot be read, and is passed over. {error}")
            return None

    def _is_meant(self, name: str, resource_id: str, held: Json | None) -> bool:
        """Return whether a listed resource goes by the state's name or key."""
        if held is None:
            return False
        declared, observed = self.declared, Observed(self.schema, resource_id, held)
        if name in (observed.tag_marks.get("name"), observed.identifier):
            return True
        if declared.key:
            is_named = declared.agrees(declared.some(declared.key), held)
        else:
            is_named = name == observed.name
        # A name that is not ours counts only within whatever the resource was made in.
        containers = [
            key
            for key in declared.properties
            if _CONTAINER.search(key) and (key,) in self.schema.create_only and key in held
            if not declared.key or list(declared.key) == [self.schema.name_property]
        ]
        return is_named and declared.agrees(declared.some(containers), held)

    def _is_in_scope(self, observed: Observed) -> bool:
        """A parent that the read does not show counts as the right one: the listing was of that."""
        as_given = observed.entry.scope if observed.entry else {}
        for name, value in self._scope.items():
            known = [it[name] for it in (as_given, observed.held) if name in it]
            if known and not any(self.declared.same(name, value, each) for each in known):
                return False
        return True
