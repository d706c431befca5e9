"""
A template's versions, and which of them is the declared one.

Ours have a description that says so. A version that only restores an earlier one names it, so that
a group stays on the earlier number and replaces nothing.
"""

import re
import uuid
from collections.abc import Sequence
from typing import Any

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.launch_template import data
from salt_ext.core.errors import Incomplete
from salt_ext.core.parallel import in_parallel
from salt_ext.core.resource import Resource, digest
from salt_ext.core.wait import NotYet, within

MISSING = ("InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.Malformed")
PAGE = 200
OURS = "salt-ext:declared"
_MARK = re.compile(rf"{OURS}(?: as version (\d+))?")
_NO_VERSION = (*MISSING, "InvalidLaunchTemplateId.VersionNotFound")
_MANY = 4
"""From this many templates on, the account's latest versions are read at once."""


def _describe(aws: Account, **params: Any) -> list[Reply]:
    return aws.ec2.all("describe_launch_template_versions", "LaunchTemplateVersions", **params)


def one(aws: Account, template: Resource, number: int) -> Reply:
    for each in _describe(aws, LaunchTemplateId=template["id"], Versions=[str(number)]):
        return dict(each)
    raise Incomplete(f"AWS's reply about launch template {template['id']}", f"version {number}")


def with_data(aws: Account, templates: Sequence[Resource]) -> list[Resource]:
    """Add the fields of each one's latest version, and how its versions came about."""
    many = len(templates) >= _MANY
    listed = _describe(aws, Versions=["$Latest"], MaxResults=PAGE) if many else []
    known = {(it["LaunchTemplateId"], it["VersionNumber"]): it for it in listed}

    def completed(each: Resource) -> Resource:
        number = each["latest_version"]
        latest = known.get((each["id"], number)) or one(aws, each, number)
        fields = data.fields(latest.get("LaunchTemplateData", {}))
        return each | fields | _origins(aws, each, latest)

    return in_parallel(completed, templates)


def _origins(aws: Account, template: Resource, latest: Reply) -> Resource:
    """With no version of ours, the latest is the baseline."""
    number, listed = latest["VersionNumber"], [latest]
    if latest.get("VersionDescription") != OURS and number > 1:
        listed += _describe(aws, LaunchTemplateId=template["id"], MaxResults=PAGE)
    marks = {
        each["VersionNumber"]: _MARK.fullmatch(each.get("VersionDescription") or "")
        for each in listed
        if each["VersionNumber"] <= number
    }
    ours = {key: int(mark[1] or key) for key, mark in marks.items() if mark}
    newest = max(ours, default=number)
    return {
        "declared_version": ours[newest] if ours.get(newest) in marks else newest,
        "foreign_versions": sorted(each for each in marks if each > newest),
    }


def add(aws: Account, template: Resource, source: int, wanted: data.Template) -> int | None:
    """Return the number of a version like ``source`` with ``wanted``. None if the latest is so."""
    shape = aws.parameters("ec2", "create_launch_template_version")["LaunchTemplateData"]
    old = data.sendable(one(aws, template, source).get("LaunchTemplateData", {}), shape)
    new, latest = data.merged(old, wanted), template["latest_version"]
    if new == old and source == latest:
        return None
    params = {
        "LaunchTemplateId": template["id"],
        "LaunchTemplateData": new,
        "VersionDescription": OURS if new != old else f"{OURS} as version {source}",
        # It keeps what is newer than botocore, and also all else that is not named.
        "SourceVersion": str(source) if old.keys() <= new.keys() else None,
    }

    def send(token: str) -> int:
        reply = aws.ec2.create_launch_template_version(ClientToken=token, **params)
        return int(reply["LaunchTemplateVersion"]["VersionNumber"])

    def exists() -> bool:
        named = {"LaunchTemplateId": template["id"], "Versions": [str(number)]}
        if _describe(aws, done=_NO_VERSION, **named):
            return True
        raise NotYet("not visible")

    # The same change of the same version has the same token, on any machine and after any kill.
    number = send(digest(latest, params))
    if not within(aws.window, f"version {number} of {template['name']} to show", exists):
        # That token's version has been deleted since.
        number = send(uuid.uuid4().hex)
    return number
