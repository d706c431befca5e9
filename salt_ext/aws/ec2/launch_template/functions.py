"""A launch template's declaration, and its execution functions."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from salt_ext.aws import removal, tagging
from salt_ext.aws.arguments import Tagged, chunks
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe, filters
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.launch import image, references, source
from salt_ext.aws.ec2.launch_template import data, versions
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.superseded import Superseded
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.operation import Found, operation
from salt_ext.core.resource import Resource, Where
from salt_ext.core.values import Count, Many, Name, Text, TextMap


def _version(value: Any) -> Any:
    text = str(value).strip().lower().removeprefix("$")
    if text != "latest" and not (text.isdecimal() and int(text)):
        raise ValueError("needs a version number, or `latest`")
    return text if text == "latest" else int(text)


class TemplateArgs(data.Template, source.SourceArgs, Tagged):
    default_version: Annotated[int | Literal["latest"], BeforeValidator(_version)] | None = None
    """A number or `latest`. AWS leaves it at 1; `aws_asg` does not depend on it."""


def _numbers(template: Resource) -> str:
    return f"{template['latest_version']} {template['default_version']}"


class Functions(source.SourceKind[TemplateArgs], Ec2Kind[TemplateArgs]):
    noun, arguments, group_key = "launch template", TemplateArgs, "launch_template_ids"
    key, resource_type, missing = "LaunchTemplateId", "launch-template", versions.MISSING
    named_by_tag = False
    reading = Describe("describe_launch_templates", "LaunchTemplates", "lt", page=versions.PAGE)
    outputs: ClassVar = {
        "name": "LaunchTemplateName",
        "latest_version": "LatestVersionNumber",
        "default_version": "DefaultVersionNumber",
        **dict.fromkeys([*data.fields({}), "declared_version", "foreign_versions"]),
    }
    creation = Create(
        "create_launch_template",
        "LaunchTemplate.LaunchTemplateId",
        "LaunchTemplateExists",
        name="LaunchTemplateName",
        token="ClientToken",
        conflicts=("InvalidLaunchTemplateName.AlreadyExistsException",),
    )
    deletion = Delete("delete_launch_template", "LaunchTemplateDeleted")
    reads = ("DescribeLaunchTemplateVersions", "autoscaling:DescribeAutoScalingGroups")
    calls = (*references.CALLS, "DescribeSubnets")

    def __init__(self) -> None:
        # A group that read the version from before our own change would silently skip its roll.
        self._old_versions = Superseded(self.name, _numbers, self._described)

    def _described(self, aws: Account, names: Sequence[str]) -> list[Resource]:
        # There is no filter by id, and one unknown id fails a whole call.
        items = [
            item
            for each in filter(self.is_id, names)
            for item in aws.ec2.all(
                self.reading.call, self.reading.items, LaunchTemplateIds=[each], done=self.missing
            )
        ]
        for part in chunks([name for name in names if not self.is_id(name)], versions.PAGE):
            items += self.reading.matching(aws, filters({"launch-template-name": part}))
        return [self.convert(item) for item in items]

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        found = super().read(aws, None, where) if names is None else self._described(aws, names)
        return [self._old_versions.past(aws, each) for each in found]

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        replies = AwsKind.poll(self, aws, config, resources, seen)
        items = [it for each in replies.values() for it in each.get(self.reading.items, ())]
        seen |= {each["id"]: each for each in self.noted(aws, [*map(self.convert, items)])}
        return replies

    @detail()
    def _latest_version(self, aws: Account, found: Resource, wanted: Any) -> Resource:
        """``list`` reads this for every template, so a state never needs to."""
        if "declared_version" in found:
            return {}
        return self.noted(aws, versions.with_data(aws, [found]))[0]

    def check_name(self, name: str) -> None:
        super().check_name(name)
        if not re.fullmatch(r"[a-zA-Z0-9().\-/_]{3,128}", name):
            raise InputError(
                "A launch template's name is 3 to 128 ASCII letters, digits and ().-/_, "
                f"which {name!r:.80} is not. Rename it."
            )

    def check_creation(self, name: str, wanted: data.Template) -> None:
        self.check_name(name)
        if not data.merged({}, wanted):
            raise InputError(
                "To create a launch template, give `image` or another of its settings."
            )

    def _changed(
        self, aws: Account, before: Resource, check: Callable[[Resource], bool]
    ) -> Resource:
        _, earlier = self._old_versions.recall(aws, before)
        # The change may lead back to one of them.
        self._old_versions.note(aws, before, ())
        after = self.until(aws, before, check=check)
        self._old_versions.note(aws, before, {*earlier, _numbers(before)} - {_numbers(after)})
        return self.with_details(aws, after)

    @operation()
    def list_(
        self, aws: Account, names: Many[Name] | None = None, tags: TextMap | None = None
    ) -> list[Resource]:
        """Return the templates that match all that is given, each as its latest version is."""
        return self.noted(aws, versions.with_data(aws, self.find(aws, names, {"tags": tags})))

    @operation(example="web 3")
    def get_version(self, aws: Account, template: Found, version: Count) -> Resource:
        """Return the settings of one version."""
        return data.fields(versions.one(aws, template, version).get("LaunchTemplateData", {}))

    @operation("iam:PassRole", example="web image=ami-0abc instance_type=t3.micro")
    def create(
        self, aws: Account, name: Name, tags: tagging.Tags | None = None, **settings: Any
    ) -> Resource:
        """Create a template. The settings are those of ``aws_launch_template.present``."""
        self.check_creation(name, wanted := data.Template.check(settings))
        launch = data.merged({}, _with_ids(aws, wanted))
        params = {"LaunchTemplateName": name, "LaunchTemplateData": launch}
        marked = params | {"VersionDescription": versions.OURS}
        found = self.create_once(aws, name, tags, marked, request=[params, tags])
        return self.with_details(aws, found)

    @operation("CreateLaunchTemplateVersion", example="web instance_type=t3.small")
    def add_version(
        self, aws: Account, name: Name, source_version: Count | None = None, **settings: Any
    ) -> Resource:
        """
        Add a version: the latest one, or ``source_version``, with these settings changed.

        None is added if the latest is that already.
        """
        wanted, template = data.Template.check(settings), self.need(aws, name)
        wanted = _with_ids(aws, wanted)
        number = versions.add(aws, template, source_version or template["latest_version"], wanted)
        if number is None:
            return self.with_details(aws, template)
        return self._changed(aws, template, lambda found: found["latest_version"] >= number)

    @operation("ModifyLaunchTemplate", example="web 3")
    def set_default_version(
        self, aws: Account, template: Found, version: Count | None = None
    ) -> Resource:
        """Make a version the default one; without ``version``, the latest."""
        number = template["latest_version"] if version is None else version
        self.call(aws, "modify_launch_template", template, DefaultVersion=str(number))
        return self._changed(aws, template, lambda found: found["default_version"] == number)

    @operation(example="web tags='{team: web}'")
    def set_tags(
        self,
        aws: Account,
        template: Found,
        tags: tagging.Tags | None = None,
        remove: Many[Text] | None = None,
    ) -> Resource:
        """Write the template's own ``tags``, and remove the keys in ``remove``."""
        return self.with_details(aws, self.retag(aws, [template], tags, remove)[0])

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        # AWS would let it go, and leave its groups unable to launch.
        what = f"delete {self.noun} {found['name']}"
        removal.when_unused(aws, what, lambda: self.holders(aws, found))
        return super().delete_and_wait(aws, found)


def _with_ids(aws: Account, wanted: data.Template) -> data.Template:
    if not (late := wanted.late_image):
        return source.for_call(aws, wanted)
    image.resolve(aws, late)
    return source.for_call(aws, wanted.but(image=None)).but(image=late)
