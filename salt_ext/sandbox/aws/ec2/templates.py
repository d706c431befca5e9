"""Launch templates. Like AWS, they accept ids that only a launch will judge."""

import base64
import copy
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from salt_ext.sandbox.aws.context import Context, action, new_id
from salt_ext.sandbox.aws.ec2 import describe, filters, kinds, tags
from salt_ext.sandbox.aws.wire import AwsError, Json

_NO_SUCH_NAME = "InvalidLaunchTemplateName.NotFoundException"


@dataclass
class Template:
    id: str
    name: str
    created: datetime
    versions: dict[int, Json] = field(default_factory=dict)
    default: int = 1
    issued: int = 0

    def number(self, version: str | None) -> int:
        aliases = {None: self.default, "$Default": self.default, "$Latest": max(self.versions)}
        number = aliases.get(version) or (int(str(version)) if str(version).isdigit() else 0)
        if number not in self.versions:
            message = f"Could not find launch template version {version} of {self.id}."
            raise AwsError("InvalidLaunchTemplateId.VersionNotFound", message)
        return number

    def data(self, version: str | None) -> Json:
        return copy.deepcopy(self.versions[self.number(version)]["LaunchTemplateData"])


def find(context: Context, spec: Json) -> Template:
    if ("LaunchTemplateId" in spec) == ("LaunchTemplateName" in spec):
        message = "Specify either the launch template ID or its name, but not both."
        raise AwsError("InvalidParameterCombination", message)
    if "LaunchTemplateId" in spec:
        return kinds.LAUNCH_TEMPLATE.get(context, spec["LaunchTemplateId"])
    names = [spec["LaunchTemplateName"]]
    (key,) = describe.ids_of_names(context, kinds.LAUNCH_TEMPLATE, names, _NO_SUCH_NAME)
    return context.region.templates[key]


def _add_version(context: Context, template: Template, data: Json) -> int:
    try:
        base64.b64decode(data.get("UserData", ""), validate=True)
    except ValueError:
        raise AwsError(
            "InvalidUserData.Malformed", "Invalid BASE64 encoding of user data."
        ) from None
    for specification in data.get("TagSpecifications", ()):
        tags.check(specification.get("Tags", []))
    template.issued += 1
    template.versions[template.issued] = {
        "LaunchTemplateId": template.id,
        "LaunchTemplateName": template.name,
        "VersionNumber": template.issued,
        "VersionDescription": context.params.get("VersionDescription"),
        "CreateTime": context.state.date(),
        "CreatedBy": f"arn:aws:iam::{context.account}:root",
        "LaunchTemplateData": copy.deepcopy(data),
    }
    return template.issued


def _version_view(template: Template, number: int) -> Json:
    return {**template.versions[number], "DefaultVersion": number == template.default}


def _view(context: Context, template: Template) -> Json:
    return {"LaunchTemplate": kinds.LAUNCH_TEMPLATE.view(context.region, template)}


@action("ec2", "CreateLaunchTemplate")
def _create(context: Context) -> Json:
    name, templates = context.need("LaunchTemplateName"), context.region.templates
    if not re.fullmatch(r"[a-zA-Z0-9().\-/_]{3,128}", name):
        message = "A launch template name takes 3 to 128 letters, numbers and - ( ) . / _"
        raise AwsError("InvalidLaunchTemplateName.MalformedException", message)
    if any(other.name == name for other in templates.values()):
        message = "Launch template name already in use."
        raise AwsError("InvalidLaunchTemplateName.AlreadyExistsException", message)
    template = Template(new_id("lt"), name, context.state.date())
    _add_version(context, template, context.need("LaunchTemplateData"))
    templates[template.id] = template
    return {"LaunchTemplate": tags.created(context, kinds.LAUNCH_TEMPLATE, template)}


@action("ec2", "CreateLaunchTemplateVersion")
def _create_version(context: Context) -> Json:
    template, source = find(context, context.params), context.params.get("SourceVersion")
    inherited = template.data(source) if source else {}
    for mapping in inherited.get("BlockDeviceMappings", ()):
        mapping.get("Ebs", {}).pop("SnapshotId", None)
    data = inherited | context.need("LaunchTemplateData")
    number = _add_version(context, template, data)
    return {"LaunchTemplateVersion": _version_view(template, number)}


@action("ec2", "ModifyLaunchTemplate")
def _modify(context: Context) -> Json:
    template = find(context, context.params)
    template.default = template.number(context.params.get("DefaultVersion"))
    return _view(context, template)


@action("ec2", "DeleteLaunchTemplate")
def _delete(context: Context) -> Json:
    template = find(context, context.params)
    del context.region.templates[template.id]
    return _view(context, template)


@action("ec2", "DeleteLaunchTemplateVersions")
def _delete_versions(context: Context) -> Json:
    template = find(context, context.params)
    deleted, kept = [], []
    for number in map(int, context.need("Versions")):
        entry: Json = {"LaunchTemplateId": template.id, "LaunchTemplateName": template.name}
        entry["VersionNumber"] = number
        if number == template.default:
            problem = {"Code": "unexpectedError", "Message": "Cannot delete the default version."}
            kept.append({**entry, "ResponseError": problem})
        elif template.versions.pop(number, None):
            deleted.append(entry)
        else:
            problem = {"Code": "launchTemplateVersionDoesNotExist", "Message": "No such version."}
            kept.append({**entry, "ResponseError": problem})
    return {
        "SuccessfullyDeletedLaunchTemplateVersions": deleted,
        "UnsuccessfullyDeletedLaunchTemplateVersions": kept,
    }


@action("ec2", "DescribeLaunchTemplates")
def _describe(context: Context) -> Json:
    kind, params = kinds.LAUNCH_TEMPLATE, context.params
    ids = describe.ids_of_names(context, kind, params.get("LaunchTemplateNames", []), _NO_SUCH_NAME)
    return describe.describe(context, kind, ids + params.get("LaunchTemplateIds", []))


@action("ec2", "DescribeLaunchTemplateVersions")
def _describe_versions(context: Context) -> Json:
    params, wanted = context.params, context.params.get("Versions", [])
    chosen: list[Any]
    if "LaunchTemplateId" in params or "LaunchTemplateName" in params:
        chosen = [find(context, params)]
    elif wanted and set(wanted) <= {"$Latest", "$Default"}:
        chosen = [it for it in context.region.templates.values() if context.sees(it.id)]
    else:
        raise AwsError(
            "MissingParameter", "Name a launch template, or ask for $Latest or $Default."
        )
    low, high = int(params.get("MinVersion", 0)), int(params.get("MaxVersion", 10**9))
    views = [
        _version_view(template, number)
        for template in chosen
        for number in sorted(set(map(template.number, wanted)) or template.versions, reverse=True)
        if low <= number <= high
    ]
    known = filters.paths(
        """is-default-version=DefaultVersion image-id=LaunchTemplateData.ImageId
        instance-type=LaunchTemplateData.InstanceType"""
    )
    found = filters.select(params.get("Filters", []), views, known)
    return describe.page_of_list(context, found, "LaunchTemplateVersions", least=1, most=200)
