"""What every AWS kind gets from its declaration: create, wait, tag and delete."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from pydantic import TypeAdapter, ValidationError

from salt_ext.aws import removal, tagging, waiters
from salt_ext.aws.arguments import AwsArguments, Tagged, expression, from_api, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.core import clock, record
from salt_ext.core.errors import Incomplete, InputError, ProviderError
from salt_ext.core.fields import Required, arguments_of
from salt_ext.core.finder import Finder
from salt_ext.core.kind import GRACE, Kind
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.operation import Found, Parameters, derived
from salt_ext.core.plan import Changes, Step, change, differences
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many, Name, Text
from salt_ext.core.wait import NotYet, Pace

W = TypeVar("W", bound=AwsArguments)


class AwsFinder(Finder[Account]):
    """The calls of a kind, or of a part that has no state of its own."""

    service: ClassVar[str]
    """As boto3 names it."""
    key: ClassVar[str]
    """The parameter that takes a resource's id. A call that has only its plural gets a list."""
    missing: ClassVar[tuple[str, ...]] = ()
    """The error codes for a resource that is not there."""
    creation: ClassVar[Create]
    deletion: ClassVar[Delete]
    tag_calls: ClassVar[Tagging | None] = None
    named_by_tag: ClassVar[bool] = False

    def call(self, aws: Account, call: str, found: Resource, **params: Any) -> Reply:
        """A call about one resource. It takes what :meth:`Account.call` does."""
        return aws.call(self.service, call, **self.naming(aws, call, found), **params)

    def naming(self, aws: Account, call: str, found: Resource) -> Reply:
        """The parameters that tell ``call`` which resource is meant."""
        if self.key in aws.parameters(self.service, call):
            return {self.key: found["id"]}
        return {f"{self.key}s": [found["id"]]}

    def wait(
        self,
        aws: Account,
        waiter: str,
        resource: Resource,
        check: Callable[[Resource], object] = bool,
    ) -> Resource:
        """Run a waiter on a resource, and return it once a read also passes ``check``."""
        (found,) = self.wait_all(aws, waiter, [resource])
        return found if found and check(found) else self.until(aws, resource, check=check)

    def wait_all(
        self, aws: Account, waiter: str, resources: Sequence[Resource]
    ) -> list[Resource | None]:
        """Each as the waiter last saw it; None if that was gone, or is no whole resource."""
        name, config = waiters.config_of(aws, self.service, waiter)
        by_id = {each["id"]: each for each in resources}
        seen: dict[str, Resource] = {}

        def poll(ids: list[str]) -> Mapping[str, Reply]:
            return self.poll(aws, config, [by_id[each] for each in ids], seen)

        pace = Pace(f"{self.called(resources)} (waiter {name})", aws.patience(self.timeout))
        try:
            waiters.run(name, config, list(by_id), poll, pace)
        except waiters.Failed as error:
            found = seen.get(error.key) or next(iter(self.fetch(aws, [error.key], {})), None)
            raise (self.failed(found) if found else error) from None
        return [seen.get(each["id"]) for each in resources]

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        """A waiter's reply for each id. A kind that can convert those puts them into ``seen``."""
        call = aws.method(config.operation)
        return {
            each["id"]: waiters.ask(aws, self.service, config, self.naming(aws, call, each))
            for each in resources
        }

    def wait_gone(
        self, aws: Account, resources: Sequence[Resource], waiter: str | None = None
    ) -> None:
        """Wait until they are gone or, with another ``waiter``, on their way out."""
        self.wait_all(aws, waiter or self.deletion.waiter, resources)
        self.note_gone(aws, resources, for_good=waiter is None)

    def create_once(
        self,
        aws: Account,
        name: str,
        tags: Mapping[str, str] | None,
        params: Reply,
        lagging: Callable[[ProviderError], object] | None = None,
        **guard: Any,
    ) -> Resource:
        """
        Send ``creation`` with the name, tags and token, and return the resource once it is ready.

        ``guard`` holds more fields of :class:`CreateOnce`.
        """
        creation, sent = self.creation, dict[str, str]()
        params = {**({creation.name: name} if creation.name else {}), **params}

        def send(attempt: Attempt) -> list[str]:
            sent.update(self.create_tags(aws, name, tags, attempt.token))
            token = {creation.token: self.client_token(attempt.token)} if creation.token else {}
            reply = aws.call(
                self.service,
                creation.call,
                sending=attempt.sending,
                lagging=lagging,
                **self.with_tags(aws, params | token, sent),
            )
            return [self.new_id(reply) if creation.id else name]

        # Only a client token insists on the same request; otherwise changed tags still resume it.
        guard.setdefault("request", [params, tags] if creation.token else params)
        guard.setdefault("client_token", bool(creation.token) or creation.idempotent)
        once = CreateOnce(self, aws, name, send=send, conflicts=creation.conflicts, **guard)
        found = self.wait(aws, creation.waiter, {"id": once.once()[0], "name": name})
        if not self.tag_calls or not sent or found.get("marks", True):
            return found
        # The call takes no tags, or the cloud is a compatible one that has dropped them.
        self.write_tags(aws, [found], sent, ())
        return self.until(aws, found, "show its tags", lambda it: it["marks"])

    def new_id(self, reply: Reply) -> str:
        if not (new := expression(self.creation.id).search(reply)):
            raise ProviderError(f"The reply to a create names no {self.noun}.", uncertain=True)
        return str(new)

    def client_token(self, token: str) -> str:
        """Our token, in the form that the create call takes."""
        return token

    def create_tags(
        self, aws: Account, name: str, tags: Mapping[str, str] | None, token: str
    ) -> dict[str, str]:
        """All that a new resource is tagged with, so that it is never nameless or unmarked."""
        own = tagging.for_new(tags, name if self.named_by_tag else None)
        marks = {**aws.work.marks, "token": token}
        if hasattr(self, "creation") and self.creation.id is None:
            # The name is the id, so the record can name the resource with no further call.
            marks = record.naming(marks, {"id": name})
        tagging.check_room(own, len(marks))
        return own | tagging.reserved(marks)

    def with_tags(self, aws: Account, params: Reply, tags: Mapping[str, str]) -> Reply:
        """The parameters of the create call, with its tags if it takes any."""
        return params | tagging.as_parameter(aws.parameters(self.service, self.creation.call), tags)

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        """Write and remove tags, our marks included, with no check and no wait."""
        calls = self.tag_calls
        assert calls
        for call, values in ((calls.remove, remove), (calls.add, put)):
            for each in resources if values else ():
                shapes = aws.parameters(self.service, call)
                value = each[calls.value]
                named = [value] if shapes[calls.parameter].type_name == "list" else value
                tags = tagging.as_parameter(shapes, values)
                params: Reply = {calls.parameter: named, **calls.more, **tags}
                aws.call(self.service, call, **params)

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

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        return []

    def remove(self, aws: Account, found: Resource) -> Resource:
        """Delete the resource, wait until it is gone, and return it as it was."""
        what = f"delete {self.noun} {label(found)}"
        # NotFound means "deleted" only once the resource is too old to be missed by a call.
        sure_at = clock.now() + max(self.new_for(aws, found["id"]), min(GRACE, aws.window))

        def accepted() -> None:
            late = clock.now() >= sure_at
            if not self.send_delete(aws, found) and not late:
                raise NotYet("not found, though it has just been seen")

        def holders() -> list[Resource]:
            return [
                it for each in self.fetch(aws, [found["id"]], {}) for it in self.holders(aws, each)
            ]

        send = functools.partial(aws.wait, f"AWS to {what}", accepted, removal.TIMEOUT)
        removal.when_free(aws, what, send, holders, self.deletion.held)
        self.wait_gone(aws, [found])
        return found

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        """One try. The reply is empty if the resource was not found."""
        return self.call(aws, self.deletion.call, found, done=self.missing)


def _create_parameters(kind: "AwsKind[Any]") -> Parameters:
    arguments = kind.fields
    return {
        name: (arguments[name].annotation, Required in arguments[name].marks)
        for name in kind.create_arguments
    }


class AwsKind(AwsFinder, Kind[Account, W]):
    reads: ClassVar[tuple[str, ...]] = ()
    """For the permissions: the actions of :meth:`read` and of its waiters."""
    calls: ClassVar[tuple[str, ...]] = ()
    """Actions and other kinds' functions that all its states may need. See :func:`operation`."""
    absent_operations: ClassVar[tuple[str, ...]] = ()
    """The operations that ``absent`` may call, beside ``delete`` and ``dependents``."""
    may_lack: ClassVar[tuple[str, ...]] = ()
    """The fixed arguments that a resource can be without. For others, no value means unknown."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.renamable = vars(cls).get("renamable", cls.named_by_tag)
        cls.unique_name = vars(cls).get("unique_name", not cls.named_by_tag)

    def with_default_tags(self, wanted: W, tags: Mapping[str, str]) -> W:
        if not isinstance(wanted, Tagged):
            return wanted
        return wanted.but(tags={**tags, **(wanted.tags or {})})

    def actions(self, purpose: str) -> list[str]:
        """What the declaration calls to ``read``, ``create`` or ``delete``."""
        if purpose == "read":
            return list(self.reads)
        declared = getattr(self, "creation" if purpose == "create" else "deletion", None)
        tags = self.tag_calls if purpose == "create" else None
        return [
            *([declared.call] if declared else ()),
            *([tags.add, tags.remove] if tags else ()),
            *self.calls,
        ]

    def delegated(self, aws: Account, given: Mapping[str, Any], purpose: str) -> list[str]:
        """
        What AWS calls on a state's behalf, where that depends on its unchecked arguments.

        ``purpose`` is ``read``, ``create`` (with updates) or ``delete``.
        """
        return []

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        return Kind.holders(self, aws, found)

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        if not self.tag_calls:
            self.set_marks(aws, found, put, remove)
            return
        marks = {*found.get("marks", ()), *found.get("copied_marks", ()), *put} - set(remove)
        tagging.check_room(found.get("tags") or {}, len(marks))
        keys = list(tagging.reserved(dict.fromkeys(remove, "")))
        self.write_tags(aws, [found], tagging.reserved(put), keys)

    def convert(self, item: Reply) -> Resource:
        """The arguments and the outputs that an item of a reply shows."""
        outputs = {key: expression(path).search(item) for key, path in self.outputs.items() if path}
        # A default stands in for a missing field, but is no reason to replace anything.
        assumed = [
            name
            for name in self.fixed
            if (api := arguments_of(self.arguments)[name].api) and api.default not in (None, "")
            if expression(api.reply or api.parameter).search(item) is None
        ]
        return from_api(self.arguments, item) | outputs | ({"assumed": assumed} if assumed else {})

    def check_evidence(self, found: Resource, stuck: Changes) -> None:
        """A replace needs a difference that the reply shows, in words that we know."""

        def unknown(name: str) -> bool:
            if name not in self.fixed:
                return False
            argument, old = arguments_of(self.arguments)[name], stuck[name]["old"]
            if old in (None, []) or name in found.get("assumed", ()):
                return name not in self.may_lack
            try:
                TypeAdapter(argument.annotation).validate_python(old)
            except ValidationError:
                return isinstance(old, str)
            return False

        unknowns = [name for name in stuck if unknown(name)]
        if unknowns and all(
            name in unknowns or part["old"] is None for name, part in stuck.items()
        ):
            what = f"a known value for `{'`, `'.join(unknowns)}`"
            raise Incomplete(f"AWS's reply about {self.noun} {label(found)}", what)

    def _replacement(self, wanted: W, found: Resource, stuck: Changes) -> list[Step]:
        self.check_evidence(found, stuck)
        return super()._replacement(wanted, found, stuck)

    @property
    def create_arguments(self) -> list[str]:
        return [
            *super().create_arguments,
            *(["tags"] if issubclass(self.arguments, Tagged) else []),
        ]

    def planned(self, wanted: W) -> Resource:
        tags = {"tags": self.new_tags(wanted)} if isinstance(wanted, Tagged) else {}
        return super().planned(wanted) | tags

    def plan_update(self, wanted: W, found: Resource) -> Iterator[Step]:
        if isinstance(wanted, Tagged):
            yield from self.tag_steps(wanted, found)
        yield from super().plan_update(wanted, found)

    def new_tags(self, wanted: Tagged) -> dict[str, str]:
        """The tags that a new resource has."""
        self.check_name(wanted.name)
        self._keep_name(wanted, wanted.name)
        return tagging.for_new(wanted.tags, wanted.name if self.named_by_tag else None)

    def check_name(self, name: str) -> None:
        """Refuse a name that a new resource cannot have."""

    def tag_steps(self, wanted: Tagged, found: Resource) -> Iterator[Step]:
        if wanted.name != found["id"]:
            self._keep_name(wanted, found["name"])
        keep = ("Name",) * self.named_by_tag
        put, remove = tagging.difference(wanted.tags, wanted.purge_tags, found["tags"], keep)
        if put or remove:
            old = {key: found["tags"][key] for key in (*put, *remove) if key in found["tags"]}
            yield self.step("set_tags", found, change("tags", old, put), tags=put, remove=remove)

    def until_shown(self, aws: Account, found: Resource, wanted: W, *fields: str) -> Resource:
        """Wait until a read shows ``fields`` as they are wanted."""
        return self.until(aws, found, check=lambda it: not differences(wanted, it, *fields))

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        tags = dict(state.arguments.pop("tags", None) or {})
        if self.named_by_tag and tags.get("Name") == state.name != found["id"]:
            del tags["Name"]
        state.arguments["tags"] = tags or None
        return state

    def send_create(self, aws: Account, wanted: W, params: Reply) -> Resource:
        """``wanted`` is resolved, and ``params`` are its ``Api`` fields. Extend it to add more."""
        return self.create_once(aws, wanted.name, getattr(wanted, "tags", None), params)

    @derived(_create_parameters)
    def create(self, aws: Account, name: Name, **given: Any) -> Resource:
        """Create the {noun}, and return it once it is ready."""
        self.check_name(name)
        wanted = self.resolver(aws).model(self.arguments.model_construct(name=name, **given))
        # The journal knows an interrupted create by its parameters, those left out included.
        apis = (arguments_of(self.arguments)[each].api for each in self.create_arguments)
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

    def _keep_name(self, wanted: Tagged, name: str) -> None:
        if self.named_by_tag and (wanted.tags or {}).get("Name", name) != name:
            raise InputError(
                f"The tag `Name` is how the {self.noun} is found, so it must be {name!r}. "
                "Leave it out of `tags`, or change `name`."
            )
