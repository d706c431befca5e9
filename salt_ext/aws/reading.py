"""How an AWS kind is read: one declaration, and the calls that follow from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from salt_ext.aws import tag_index, tagging
from salt_ext.aws.arguments import chunks, expression
from salt_ext.aws.client import Account, Reply
from salt_ext.core.parallel import in_parallel


@dataclass(frozen=True)
class Read:
    call: str
    """The call that lists the kind, as boto3 names it."""
    items: str
    """The JMESPath of the items in a page. With ``one``, an item may be just a name or an ARN."""
    _: KW_ONLY
    arn: str | None = None
    """
    A pattern for ``service:resource`` in the kind's ARNs, such as ``rds:db:(.+)``.

    Its group holds the name or the id. Without a group, the ARN itself is what calls take.
    """
    by: str | None = None
    """The parameter of ``call`` that asks for a name, or for a list of names."""
    most: int = 1
    """How many names ``by`` takes. Leave it at 1 if one unknown name fails the whole call."""
    one: tuple[str, str] | None = None
    """A call that describes one resource by the kind's ``key``, and the JMESPath of its item."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """Parameters of ``call`` that never vary."""
    tags: str = "Tags"
    """The JMESPath of the tags: in an item, or in the reply to ``tags_call``."""
    tags_call: str | None = None
    """The call that reads the tags, if an item lacks them. It names a resource as tagging does."""
    untagged: tuple[str, ...] = ()
    """The error codes with which ``tags_call`` says that there are no tags."""

    @property
    def actions(self) -> list[str]:
        """The calls that these reads need, for the permissions."""
        tags = [self.tags_call, tag_index.ACTION] if self.tags_call else []
        return [self.call, *(self.one or ())[:1], *tags]

    def listing(self, aws: Account, service: str) -> list[Any]:
        """Return every item that ``call`` lists."""
        return aws.api(service).all(self.call, self.items, **self.params)

    def by_names(
        self, aws: Account, service: str, key: str, names: Sequence[str], missing: Collection[str]
    ) -> list[Reply]:
        """Return the items of these names, and perhaps more, in as few calls as the API allows."""
        api = aws.api(service)
        if self.by:
            is_list = aws.parameters(service, self.call)[self.by].type_name == "list"
            asked: Sequence[Any] = list(chunks(names, self.most)) if is_list else names
            requests = [{**self.params, self.by: each} for each in asked]
            pages = in_parallel(
                lambda each: api.all(self.call, self.items, done=missing, **each), requests
            )
            return [item for page in pages for item in page]
        if self.one:
            call, path = self.one
            replies = in_parallel(lambda it: getattr(api, call)(done=missing, **{key: it}), names)
            return [item for reply in replies if reply and (item := expression(path).search(reply))]
        return self.listing(aws, service)

    def read_tags(
        self, aws: Account, service: str, naming: Reply, missing: Collection[str]
    ) -> dict[str, str] | None:
        """Return the tags that ``tags_call`` gives, or None if the resource has gone meanwhile."""
        assert self.tags_call
        refusals: list[str] = []

        def is_expected(error: Any) -> bool:
            refusals.append(error.code)
            return error.code in (*missing, *self.untagged)

        pages = aws.api(service).all(self.tags_call, "[@]", done=is_expected, **naming)
        if not all(pages):
            return {} if refusals[-1] in self.untagged else None
        tags = (tagging.from_api(expression(self.tags).search(page)) for page in pages)
        return {key: value for page in tags for key, value in page.items()}
