"""Launch templates. A change is a new version, made from the declared one."""

import dataclasses
from collections.abc import Iterator
from typing import cast

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch import source
from salt_ext.aws.ec2.launch_template import data
from salt_ext.aws.ec2.launch_template.functions import Functions, TemplateArgs
from salt_ext.core.dependents import listed
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Changes, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_named
from salt_ext.core.survey import State, Survey

_OWN = ("shutdown_behavior", "instance_tags")


class LaunchTemplate(Functions):
    """
    Ensure that a launch template's latest version has these settings. A change adds a version.

    A version that was added outside salt-ext is drift: the declared one is made the latest again.

    .. code-block:: yaml

        web:
          aws_launch_template.present:
            - image: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
            - instance_type: t3.micro
            - security_groups: [web]

    These change in place:

    .. code-block:: yaml

        web:
          aws_launch_template.present:
            - instance_type: t3.small
            - key_name: deploy
            - security_groups: []
            - assign_public_ip: False
            - instance_profile: web
            - user_data: '#!/bin/sh'
            - monitoring: True
            - tenancy: dedicated
            - ebs_optimized: True
            - spot: {max_price: 0.05}
            - metadata_options: {http_tokens: required}
            - volumes: [{device_name: /dev/sdf, size: 20}]
            - shutdown_behavior: terminate
            - instance_tags: {role: web}
            - default_version: latest
            - tags: {team: web}
    """

    name = "aws_launch_template"

    def choose(
        self, reader: Reader, wanted: TemplateArgs, matches: list[Resource]
    ) -> list[Resource]:
        """Return each template with its declared version's settings, if others were added."""
        # The read that has just shown a new tag or mark holds no version.
        whole = self.read_details(cast(Account, reader.cloud), matches)
        return [self._declared(reader, it) if it["foreign_versions"] else it for it in whole]

    def _declared(self, reader: Reader, found: Resource) -> Resource:
        pinned = [
            str(given.get("launch_template_version")).strip().lower().lstrip("$") != "latest"
            for given in (state.arguments for state in reader.other_states("aws_asg", "present"))
            if is_named(found, [str(given.get("launch_template")).strip()])
        ]
        if pinned and not any(pinned):
            reader.cloud.warn(
                f"{_foreign(found)}, and the groups that follow $Latest launch from it."
            )
            return found | {"foreign_versions": []}
        named = {"name": found["id"], "version": found["declared_version"]}
        return found | dict(reader.call(f"{self.name}.get_version", **named))

    def resolve(self, reader: Reader, wanted: TemplateArgs, found: Resource | None) -> TemplateArgs:
        held, late = found or {}, wanted.late_image
        if (late and late != held.get("image")) or (
            wanted.resolve_image_at_launch is False and wanted.parameter
        ):
            today = reader.call("aws_instance.find_image", image=wanted.image)
            wanted = wanted.but(image=today)
        wanted = super().resolve(reader, wanted.but(image=None) if late else wanted, found)
        wanted = wanted.but(image=late or wanted.image)
        if wanted.instance_type != held.get("instance_type"):
            self.check_type(reader, wanted.instance_type)
        real = found and not is_planned(found["id"]) and wanted.security_groups
        moved = found and real and self.in_other_vpc(reader, wanted, found)
        if found and moved and (users := self.blockers(reader, wanted, found)):
            raise InputError(
                f"The {self.noun} {found['name']} has its security groups in another VPC, where "
                f"{listed(users)} launches from it. Give this one another name."
            )
        return wanted

    def plan_create(self, wanted: TemplateArgs) -> Iterator[Step]:
        self.check_creation(wanted.name, wanted)
        planned: Resource = source.planned(wanted, self.planned(wanted)) | {
            **dict.fromkeys(("latest_version", "default_version", "declared_version"), 1),
            "name": wanted.name,
            "foreign_versions": [],
            "shutdown_behavior": wanted.shutdown_behavior,
            "instance_tags": wanted.instance_tags or {},
        }
        fields = (*source.FIELDS, *_OWN, "resolve_image_at_launch", "tags")
        yield self.create_step(wanted, *fields, planned=planned)

    def compare(self, wanted: TemplateArgs, found: Resource, name: str) -> Changes:
        if name != "default_version":
            return super().compare(wanted, found, name)
        new = wanted.default_version
        return change(name, found[name], found["latest_version"] if new == "latest" else new)

    def plan_update(self, wanted: TemplateArgs, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        for step in self._version_steps(wanted, found):
            yield step
            found = step.makes[0][1]
        if not (changes := self.changes(wanted, found, "default_version")):
            return
        default, latest = changes["default_version"]["new"], found["latest_version"]
        if default > latest:
            raise InputError(f"`default_version` is {default}, and the latest is {latest}.")
        # The number of a new version is AWS's to choose, so "latest" is passed on as such.
        number = None if wanted.default_version == "latest" else default
        step = self.step("set_default_version", found, changes, version=number)
        yield self.also_makes(step, self.name, found | {"default_version": default})

    def _version_steps(self, wanted: TemplateArgs, found: Resource) -> Iterator[Step]:
        changes = self.changes(wanted, found, *source.COMPARED, *_OWN)
        given = wanted.given(*changes, *["resolve_image_at_launch"] * ("image" in changes))
        if changes and found.get("bootstrap"):
            # A version that is made anyway takes today's bootstrap, and the master's Salt version.
            given |= wanted.given("user_data")
        latest, declared = found["latest_version"], found["declared_version"]
        after = source.planned(wanted, found) | wanted.given(*_OWN)
        after |= {"latest_version": latest + 1, "foreign_versions": []}
        after["declared_version"] = latest + 1 if changes else declared
        note = f"Its latest version was {latest}."
        if found["foreign_versions"]:
            new = f"made from version {declared}"
            changes |= change("latest_version", f"version {latest}, added outside salt-ext", new)
            given["source_version"] = declared
            note = f"{_foreign(found)}, and is not rolled out. A new latest version is {new}."
        if changes:
            step = self.step("add_version", found, changes, **given)
            yield dataclasses.replace(step, makes=[(self.name, after)], note=note)

    def exported(self, survey: Survey, found: Resource) -> State:
        if found["foreign_versions"]:
            survey.notes.append(f"{_foreign(found)}. The state has the declared settings.")
            named = {"name": found["id"], "version": found["declared_version"]}
            found = found | survey.call(f"{self.name}.get_version", **named)
        state = super().exported(survey, found)
        late = (found["image"] or "").startswith(data.AT_LAUNCH)
        state.arguments["resolve_image_at_launch"] = late or None
        return state


def _foreign(found: Resource) -> str:
    numbers = " and ".join(map(str, found["foreign_versions"]))
    return f"Version {numbers} of launch template {found['name']} was added outside salt-ext"
