"""The base class of every AWS kind. It reads, creates, tags, awaits and deletes as declared."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from pydantic import TypeAdapter, ValidationError

from salt_ext.aws import arns, removal, tag_index, tagging, waiters
from salt_ext.aws.arguments import AwsArguments, Tagged, expression, from_api, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.reading import Read
from salt_ext.core import clock, record, replies
from salt_ext.core.errors import Exists, Incomplete, InputError, NotFound, ProviderError
from salt_ext.core.fields import Required
from salt_ext.core.hooks import hook
from salt_ext.core.kind import GRACE, Kind
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.operation import Found, Parameters, derived
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, is_named, label, satisfies
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many, Name, Text
from salt_ext.core.wait import NotYet, Pace

W = TypeVar("W", bound=AwsArguments)


def _create_parameters(kind: "AwsKind[Any]") -> Parameters:
    arguments = kind.fields
    return {
        name: (arguments[name].annotation, Required in arguments[name].traits)
        for name in kind.create_arguments
    }


class AwsKind(Kind[Account, W]):
    # Declarations

    service: ClassVar[str]
    """The service, as boto3 names it."""
    key: ClassVar[str]
    """The parameter that takes a resource's id. A call that has only its plural gets a list."""
    missing: ClassVar[tuple[str, ...]] = ()
    """The error codes for a resource that is not there."""
    valid_name: ClassVar[tuple[str, str] | None] = None
    """A pattern for the kind's names, and that rule in words for the error."""
    named_by_tag: ClassVar[bool] = False
    """The name is the tag ``Name``, so it can be edited and need not be unique."""
    refuses_namesake: ClassVar[bool] = False
    """AWS may answer a create by changing what has the name, so a direct ``create`` reads first."""
    reading: ClassVar[Read]
    creation: ClassVar[Create]
    deletion: ClassVar[Delete]
    tag_calls: ClassVar[Tagging | None] = None
    reads: ClassVar[tuple[str, ...]] = ()
    """For the permissions: the actions that reads and waiters need beside those of ``reading``."""
    calls: ClassVar[tuple[str, ...]] = ()
    """For the permissions: the actions and other kinds' functions that any state may need."""
    absent_operations: ClassVar[tuple[str, ...]] = ()
    """For the permissions: the operations of ``absent``, beside ``delete`` and ``dependents``."""
    may_lack: ClassVar[tuple[str, ...]] = ()
    """The fixed arguments that a resource can be without. For others, no value means unknown."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.renamable = vars(cls).get("renamable", cls.named_by_tag)
        cls.unique_name = vars(cls).get("unique_name", not cls.named_by_tag)

    # Hooks that AWS adds

    @hook
    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        """
        Return AWS's items for these names or, for None, all items. It may return too many.

        ``read`` calls it once for all the names of a batch. Override it only where ``reading``
        cannot say how to ask.
        """
        if names is None:
            listed = self.reading.listing(aws, self.service)
            if not any(isinstance(each, str) for each in listed):
                return listed
            names = [self._name_of_listed(aws, each) for each in listed]
            return self.read_items(aws, names)
        return self.reading.by_names(aws, self.service, self.key, names, self.missing)

    @hook
    def convert(self, item: Reply) -> Resource:
        """Return an item of a reply as a resource. By default it has each ``Api`` and output."""
        outputs = {key: expression(path).search(item) for key, path in self.outputs.items() if path}
        # A default stands in for a missing field, but is no reason to replace anything.
        assumed = [
            name
            for name in self.fixed
            if (api := self.fields[name].api) and api.default not in (None, "")
            if expression(api.reply or api.parameter).search(item) is None
        ]
        return from_api(self.arguments, item) | outputs | ({"assumed": assumed} if assumed else {})

    @hook
    def check_name(self, name: str) -> None:
        """Refuse a name that a new resource cannot have. The plan and ``create`` call it."""
        if self.valid_name and not re.fullmatch(self.valid_name[0], name):
            raise InputError(
                f"No {self.noun} is named {name!r}, and a new one needs {self.valid_name[1]}."
            )

    @hook
    def send_create(self, aws: Account, wanted: W, params: Reply) -> Resource:
        """Create the resource and return it. ``params`` hold the arguments that have an ``Api``."""
        return self.create_once(aws, wanted.name, getattr(wanted, "tags", None), params)

    @hook
    def with_tags(self, aws: Account, params: Reply, tags: Mapping[str, str]) -> Reply:
        """Return the parameters of the create call with these tags, if the call takes any."""
        return params | tagging.as_parameter(aws.parameters(self.service, self.creation.call), tags)

    @hook
    def call(self, aws: Account, call: str, found: Resource, **params: Any) -> Reply:
        """Make a call about one resource, and return the reply. It takes what ``aws.call`` does."""
        return aws.call(self.service, call, **self.naming(aws, call, found), **params)

    @hook
    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        """Write and remove tags, those that hold our marks too, with no check and no wait."""
        assert self.tag_calls
        for call, values in ((self.tag_calls.remove, remove), (self.tag_calls.add, put)):
            for each in resources if values else ():
                shapes = aws.parameters(self.service, call)
                params = self.tag_calls.naming(shapes, each) | tagging.as_parameter(shapes, values)
                aws.call(self.service, call, **params)

    @hook
    def send_delete(self, aws: Account, found: Resource) -> Reply:
        """Try the delete once. The reply is empty if the resource was not found."""
        return self.call(aws, self.deletion.call, found, done=self.missing)

    @hook
    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        """
        Return a waiter's reply for each id. It is called once for each round of a wait.

        A kind that can make whole resources of those replies puts them into ``seen``, which spares
        a read after the wait.
        """
        call = aws.method(config.operation)
        return {
            each["id"]: waiters.ask(aws, self.service, config, self.naming(aws, call, each))
            for each in resources
        }

    # AWS's defaults for the hooks of every kind

    def canonical_name(self, aws: Account, name: str) -> str:
        """Turn an ARN into an id where resources show no ARN to compare it with."""
        arn, pattern = arns.Arn.parse(name), self._arn_pattern
        if not arn or not pattern or "arn" in self.outputs or arn.elsewhere(aws):
            return name
        return arns.handle_in(name, pattern) or name

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if names is not None:
            if not (names := [each for each in names if self._may_exist(each)]):
                return []
        elif self.reading.tags_call and (stack := where.get("marks", {}).get("stack")):
            return self._read_from_tag_index(aws, stack)
        pairs = []
        for item in self.read_items(aws, names):
            resource = self.convert(item)
            known = {key: value for key, value in where.items() if key in resource}
            if self._is_asked_for(resource, names) and satisfies(resource, known):
                pairs.append((item, resource))
        if self.reading.tags_call:
            replies.notes(aws.key(self.name)).update({it.get("arn", ""): it for _, it in pairs})
            indexed = tag_index.tags_of(aws, self.name, [it for _, it in pairs])
            pairs = [(item, it | indexed.get(it.get("arn", ""), {})) for item, it in pairs]
            tagged = in_parallel(lambda pair: self._with_read_tags(aws, *pair), pairs)
        else:
            tagged = [self._with_read_tags(aws, *pair) for pair in pairs]
        # A call may name the resource by these, and is then repeated if it misses it.
        aws.saw((it[key] for _, it in pairs for key in ("arn", "url") if it.get(key)), "parameter")
        return [each for some in tagged for each in some]

    def prepare(self, reader: Reader, wanted: W) -> W:
        """Turn a name that is an ARN into an id. Refuse an ARN of another place or type."""
        aws = reader.cloud
        assert isinstance(aws, Account)
        if not (arn := arns.Arn.parse(wanted.name)):
            return wanted
        if elsewhere := arn.elsewhere(aws):
            raise InputError(f"{wanted.name} {elsewhere}. Correct it, `region` or `profile`.")
        name = self.canonical_name(aws, wanted.name)
        if self._arn_pattern and name == wanted.name and not arn.match(self._arn_pattern):
            raise InputError(f"{name} is not the ARN of any {self.noun}. Give one, or a name.")
        found = reader.matches(self.name, name) if self._arn_pattern and name == wanted.name else []
        return wanted.but(name=found[0]["id"] if found else name)

    def compare(self, wanted: W, found: Resource, name: str) -> Changes:
        if name != "tags" or not isinstance(wanted, Tagged):
            return super().compare(wanted, found, name)
        held, keep = found["tags"], ("Name",) * self.named_by_tag
        put, remove = tagging.difference(wanted.tags, wanted.purge_tags, held, keep)
        old = {key: held[key] for key in (*put, *remove) if key in held}
        return change("tags", old, put) if put or remove else {}

    def planned(self, wanted: W) -> Resource:
        tags = {"tags": self.new_tags(wanted)} if isinstance(wanted, Tagged) else {}
        return super().planned(wanted) | tags

    def plan_update(self, wanted: W, found: Resource) -> Iterator[Step]:
        if isinstance(wanted, Tagged):
            yield from self.tag_steps(wanted, found)
        yield from super().plan_update(wanted, found)

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        marks = {*found.get("marks", ()), *found.get("copied_marks", ()), *put} - set(remove)
        tagging.check_room(found.get("tags") or {}, len(marks))
        keys = list(tagging.reserved(dict.fromkeys(remove, "")))
        self.write_tags(aws, [found], tagging.reserved(put), keys)

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        what = f"delete {self.noun} {label(found)}"
        # NotFound means "deleted" only once the resource is too old to be missed by a call.
        sure_at = clock.now() + max(self.lag_left(aws, found["id"]), min(GRACE, aws.window))

        def accepted() -> None:
            late = clock.now() >= sure_at
            if not self.send_delete(aws, found) and not late:
                raise NotYet("not found, though it has just been seen")

        def holders() -> list[Resource]:
            now = self.read_again(aws, [found])
            return [holder for each in now for holder in self.holders(aws, each)]

        send = functools.partial(aws.wait, f"AWS to {what}", accepted, removal.TIMEOUT)
        removal.when_free(aws, what, send, holders, self.deletion.held)
        self.wait_gone(aws, [found])
        return found

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        tags = dict(state.arguments.pop("tags", None) or {})
        if self.named_by_tag and tags.get("Name") == state.name != found["id"]:
            del tags["Name"]
        state.arguments["tags"] = tags or None
        return state

    # Helpers: reading

    def fetch(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        """Ask by the name or id in an ARN. ``find`` still compares the whole ARN afterwards."""
        if names and (pattern := self._arn_pattern):
            handles = (arns.handle_in(each, pattern) for each in names)
            if not (names := list(dict.fromkeys(filter(None, handles)))):
                return []
        return super().fetch(aws, names, where)

    @property
    def _arn_pattern(self) -> str | None:
        return self.reading.arn if hasattr(self, "reading") else None

    def _may_exist(self, name: str) -> bool:
        """A name that AWS would refuse is not asked for, lest it fail the read of other names."""
        return bool(
            not self.valid_name or arns.Arn.parse(name) or re.fullmatch(self.valid_name[0], name)
        )

    def _is_asked_for(self, found: Resource, names: Sequence[str] | None) -> bool:
        """Spare the call for the tags of what a listing has given beside the names asked for."""
        return names is None or not self.reading.tags_call or is_named(found, names)

    def _with_read_tags(self, aws: Account, item: Reply, found: Resource) -> list[Resource]:
        """Return the resource with its tags, or nothing if it has gone meanwhile."""
        reading = self.reading
        if "marks" in found or not self.tag_calls:
            return [found]
        if not reading.tags_call:
            return [found | tagging.fields(expression(reading.tags).search(item))]
        if not found[self.tag_calls.value]:
            raise Incomplete(f"A listed {self.noun}", f"its `{self.tag_calls.value}`")
        naming = self.tag_calls.naming(aws.parameters(self.service, reading.tags_call), found)
        tags = reading.read_tags(aws, self.service, naming, self.missing)
        return [] if tags is None else [found | tagging.fields(tags)]

    def _read_from_tag_index(self, aws: Account, stack: str) -> list[Resource]:
        """Return what a stack owns. The index gives the tags, and the listing what still exists."""
        pattern = self._arn_pattern
        assert pattern, "a kind that reads its tags apart must declare the type of its ARN"
        owned = tag_index.owned(aws, stack, pattern.partition(":")[0])
        handles = {arn: handle for arn in owned if (handle := arns.handle_in(arn, pattern))}
        # If a dry run has just read them all by name, no listing needs to go through strangers.
        there: dict[str, Resource] = replies.notes(aws.key(self.name)).copy()
        for each in (
            self.reading.listing(aws, self.service) if handles.keys() - there.keys() else ()
        ):
            if isinstance(each, str):
                name = self._name_of_listed(aws, each)
                found = {"id": each if arns.Arn.parse(each) else name, "name": name}
            else:
                found = self.convert(each)
            there[found.get("arn") or found["name"]] = found
        return [
            {**listed, "arn": arn, **owned[arn]}
            for arn, handle in handles.items()
            if (listed := there.get(arn) or there.get(handle))
        ]

    def _name_of_listed(self, aws: Account, entry: str) -> str:
        """Return the name in a listing's entry, which may be an ARN or a URL."""
        name = self.canonical_name(aws, entry)
        return arns.handle_in(name, self._arn_pattern or ".*") or name

    # Helpers: planning

    def check_evidence(self, found: Resource, stuck: Changes) -> None:
        """Refuse a replace unless the reply shows a difference, in words that we know."""

        def unknown(name: str) -> bool:
            if name not in self.fixed:
                return False
            old = stuck[name]["old"]
            if old in (None, []) or name in found.get("assumed", ()):
                return name not in self.may_lack
            try:
                TypeAdapter(self.fields[name].annotation).validate_python(old)
            except ValidationError:
                return isinstance(old, str)
            return False

        unknowns = [name for name in stuck if unknown(name)]
        if unknowns and all(
            name in unknowns or part["old"] is None for name, part in stuck.items()
        ):
            what = f"a known value for `{'`, `'.join(unknowns)}`"
            raise Incomplete(f"AWS's reply about {self.noun} {label(found)}", what)

    def new_tags(self, wanted: Tagged) -> dict[str, str]:
        """Return the user's tags of a new resource, and refuse a name that it cannot have."""
        self._check_new_name(wanted.name)
        self._check_name_tag(wanted, wanted.name)
        return tagging.for_new(wanted.tags, wanted.name if self.named_by_tag else None)

    def tag_steps(self, wanted: Any, found: Resource) -> Iterator[Step]:
        """Yield the step that writes and removes tags, if they differ."""
        if wanted.name not in (found["id"], found.get("arn")):
            self._check_name_tag(wanted, found["name"])
        # `purge_tags` without `tags` removes them all.
        if changes := self.changes(wanted.but(tags=wanted.tags or {}), found, "tags"):
            old, put = changes["tags"]["old"], changes["tags"]["new"]
            yield self.step("set_tags", found, changes, tags=put, remove=sorted({*old} - {*put}))

    def _check_new_name(self, name: str) -> None:
        if self._arn_pattern and arns.Arn.parse(name):
            raise NotFound(f"No {self.noun} has the ARN {name}. To create one, give it a name.")
        self.check_name(name)

    def _check_name_tag(self, wanted: Tagged, name: str) -> None:
        if self.named_by_tag and (wanted.tags or {}).get("Name", name) != name:
            raise InputError(
                f"The tag `Name` is how the {self.noun} is found, so it must be {name!r}. "
                "Leave it out of `tags`, or change `name`."
            )

    # Helpers: writing

    def naming(self, aws: Account, call: str, found: Resource) -> Reply:
        """Return the parameters that tell ``call`` which resource is meant."""
        if self.key in aws.parameters(self.service, call):
            return {self.key: found["id"]}
        return {f"{self.key}s": [found["id"]]}

    def create_once(
        self,
        aws: Account,
        name: str,
        tags: Mapping[str, str] | None,
        params: Reply,
        lagging: Callable[[ProviderError], object] | None = None,
        *,
        creation: Create | None = None,
        marks: Mapping[str, str] | None = None,
        **guard: Any,
    ) -> Resource:
        """
        Send the create with the name, tags and token, and return the resource once it is ready.

        :param lagging: Tells the refusals that pass, as of a role that is too new to be known.
        :param creation: Another call than the kind's own, such as that for a replica.
        :param marks: Marks of the kind's own, beside those of the state.
        :param guard: More fields of :class:`CreateOnce`.
        """
        how, sent = creation or self.creation, dict[str, str]()
        params = {**({how.name: name} if how.name else {}), **params}
        if self.refuses_namesake and not aws.in_state and (taken := self.find_one(aws, name)):
            raise Exists(f"The {self.noun} {label(taken)} exists. Choose another name.")

        def send(attempt: Attempt) -> list[str]:
            sent.update(self.create_tags(aws, name, tags, attempt.token))
            sent.update(tagging.reserved(marks or {}))
            token = {how.token: self.client_token(attempt.token)} if how.token else {}
            request = self.with_tags(aws, params | token, sent)
            reply = aws.call(
                self.service, how.call, sending=attempt.sending, lagging=lagging, **request
            )
            return [self.new_id(reply) if how.id else name]

        # Only a client token insists on the same request; otherwise changed tags still resume it.
        guard.setdefault("request", [params, tags] if how.token else params)
        guard.setdefault("client_token", bool(how.token) or how.idempotent)
        once = CreateOnce(self, aws, name, send=send, conflicts=how.conflicts, **guard)
        found = self.wait(aws, how.waiter, {"id": once.once()[0], "name": name})
        if not self.tag_calls or not sent or found.get("marks", True):
            return found
        # The call takes no tags, or the cloud is a compatible one that has dropped them.
        self.write_tags(aws, [found], sent, ())
        return self.until(aws, found, "show its tags", lambda it: it["marks"])

    def new_id(self, reply: Reply) -> str:
        """Return the id in the reply to a create."""
        if not (new := expression(self.creation.id).search(reply)):
            raise ProviderError(f"The reply to a create names no {self.noun}.", uncertain=True)
        return str(new)

    def client_token(self, token: str) -> str:
        """Return our token in the form that the create call takes."""
        return token if self.creation.token_dashes else token.replace("-", "")

    def create_tags(
        self, aws: Account, name: str, tags: Mapping[str, str] | None, token: str
    ) -> dict[str, str]:
        """Return all the tags of a new resource, so that it is never nameless or unmarked."""
        own = tagging.for_new(tags, name if self.named_by_tag else None)
        marks = {**aws.work.marks, "token": token}
        if hasattr(self, "creation") and self.creation.id is None:
            # The name is the id, so the record can name the resource with no further call.
            marks = record.naming(marks, {"id": name})
        tagging.check_room(own, len(marks))
        return own | tagging.reserved(marks)

    def retag(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str] | None,
        remove: Sequence[str] | None,
    ) -> list[Resource]:
        """Change the user's tags, and return the resources once they show that."""
        put, remove = put or {}, remove or ()
        for each in resources:
            remove = tagging.removable(each["tags"], put, remove)
        self.write_tags(aws, resources, put, remove)
        return self.until_all(
            aws, resources, "show its tags", lambda it: tagging.shown(it["tags"], put, remove)
        )

    def actions(self, purpose: str) -> list[str]:
        """Return what the declarations call in order to ``read``, ``create`` or ``delete``."""
        reads = [*self.reads, *(self.reading.actions if hasattr(self, "reading") else ())]
        if purpose == "read":
            return reads
        if purpose == "delete":
            return [*([self.deletion.call] if hasattr(self, "deletion") else ()), *self.calls]
        creates = [self.creation.call, *self.creation.needs] if hasattr(self, "creation") else []
        tags = [self.tag_calls.add, self.tag_calls.remove] if self.tag_calls else []
        return [*creates, *tags, *self.calls]

    # Helpers: waiting

    def wait(
        self,
        aws: Account,
        waiter: str | None,
        resource: Resource,
        check: Callable[[Resource], object] = bool,
    ) -> Resource:
        """Run a waiter, if there is one, and return the resource once a read passes ``check``."""
        found = self.wait_all(aws, waiter, [resource])[0] if waiter else None
        return found if found and check(found) else self.until(aws, resource, check=check)

    def wait_all(
        self, aws: Account, waiter: str | None, resources: Sequence[Resource]
    ) -> list[Resource | None]:
        """Run a waiter on each resource. Return each as :meth:`poll` last saw it, or else None."""
        assert waiter
        name, config = waiters.config_of(aws, self.service, waiter)
        by_id = {each["id"]: each for each in resources}
        seen: dict[str, Resource] = {}

        def poll(ids: list[str]) -> Mapping[str, Reply]:
            return self.poll(aws, config, [by_id[each] for each in ids], seen)

        pace = Pace(f"{self.label_of(resources)} (waiter {name})", aws.patience(self.timeout))
        try:
            waiters.run(name, config, list(by_id), poll, pace)
        except waiters.Failed as error:
            found = seen.get(error.key) or next(
                iter(self.read_again(aws, [by_id[error.key]])), None
            )
            raise (self.failed(found) if found else error) from None
        return [seen.get(each["id"]) for each in resources]

    def wait_gone(
        self, aws: Account, resources: Sequence[Resource], waiter: str | None = None
    ) -> None:
        """Wait until the resources are gone or, with another ``waiter``, on their way out."""

        def probe() -> None:
            if any(map(self.alive, self.read_again(aws, resources))):
                raise NotYet("still there")

        if waiter or self.deletion.waiter:
            self.wait_all(aws, waiter or self.deletion.waiter, resources)
        else:
            aws.wait(f"{self.label_of(resources)} to go", probe, self.timeout)
        self.note_gone(aws, resources, for_good=waiter is None and not self.deletion.restorable)

    def until_shown(self, aws: Account, found: Resource, wanted: W, *fields: str) -> Resource:
        """Wait until a read shows the arguments ``fields`` as wanted, and return that read."""
        reads: list[Resource] = []

        def is_shown(read: Resource) -> bool:
            reads.extend(self.read_details(aws, [read], wanted))
            return not self.changes(wanted, reads[-1], *fields)

        self.until(aws, found, check=is_shown)
        return reads[-1]

    # The execution functions that every AWS kind has

    @derived(_create_parameters)
    def create(self, aws: Account, name: Name, **given: Any) -> Resource:
        """Create the {noun}, and return it once it is ready."""
        self._check_new_name(name)
        wanted = self.resolver(aws).model(self.arguments.model_construct(name=name, **given))
        # The journal knows an interrupted create by its parameters, those left out included.
        apis = (self.fields[each].api for each in self.create_arguments)
        unset = dict.fromkeys(api.parameter.partition(".")[0] for api in apis if api)
        return self.send_create(aws, wanted, unset | to_api(self.arguments, wanted.given(*given)))

    @derived()
    def set_tags(
        self,
        aws: Account,
        found: Found,
        tags: tagging.Tags | None = None,
        remove: Many[Text] | None = None,
    ) -> Resource:
        """Write ``tags``, and remove the keys in ``remove``."""
        return self.retag(aws, [found], tags, remove)[0]
