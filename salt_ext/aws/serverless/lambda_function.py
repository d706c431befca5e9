"""Lambda functions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from salt_ext.aws import hidden, tagging
from salt_ext.aws.arguments import to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.control import ledger
from salt_ext.aws.named import NamedKind, settings
from salt_ext.aws.reading import Read
from salt_ext.aws.serverless import code, handover, lag
from salt_ext.aws.serverless import event_sources as sources
from salt_ext.aws.serverless import permissions as statements
from salt_ext.aws.serverless.arguments import Architecture, FunctionArgs
from salt_ext.core.details import detail
from salt_ext.core.errors import CloudError, Incomplete, InputError
from salt_ext.core.fields import Argument
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import HIDDEN, Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, mark_of, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name

_SETTINGS = (
    *("runtime", "handler", "role", "description", "function_timeout", "memory_size"),
    *("environment", "layers", "subnets", "security_groups"),
)
_CODE = ("source", "code_sha256", "image", "architecture")
_NETWORK = ("ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeVpcs")
_UPDATE_STATES = {"InProgress": "Updating", "Failed": "UpdateFailed"}
_PATHS = {"PYTHONPATH", "NODE_PATH", "RUBYLIB", "AWS_LAMBDA_EXEC_WRAPPER"}
_BUSY = ("Pending", "Updating")


class Function(NamedKind[FunctionArgs]):
    """
    Ensure that a Lambda function exists. Its code is deployed whenever the content changes.

    .. code-block:: yaml

        worker-role:
          aws_iam_role.present:
            - trust_policy:
                Version: '2012-10-17'
                Statement:
                  - Effect: Allow
                    Action: sts:AssumeRole
                    Principal: {Service: lambda.amazonaws.com}
            - policies:
                queues:
                  Version: '2012-10-17'
                  Statement:
                    - Effect: Allow
                      Action: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes']
                      Resource: '*'

        worker:
          aws_lambda_function.present:
            - source: salt://serverless/code
            - runtime: python3.13
            - handler: app.handler
            - role: worker-role
            - function_timeout: 10

    These change in place:

    .. code-block:: yaml

        worker-jobs:
          aws_sqs_queue.present: []

        worker:
          aws_lambda_function.present:
            - memory_size: 256
            - environment: {LOG_LEVEL: debug}
            - permissions:
              - {principal: s3.amazonaws.com, source_account: '123456789012'}
            - event_sources:
              - {queue: worker-jobs, batch_size: 5}
    """

    name, noun, arguments = "aws_lambda_function", "function", FunctionArgs
    service, key, missing = "lambda", "FunctionName", ("ResourceNotFoundException",)
    valid_name = (r"[A-Za-z0-9_-]{1,64}", "up to 64 letters, digits and _-")
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "arn": "FunctionArn",
        "state": "State",
        "state_reason": "StateReason",
        "code_sha256": "CodeSha256",
        "package_type": "PackageType",
        "image": "ImageUri",
        "architecture": "Architectures[0] || 'x86_64'",
        "variables": "sort(keys(Environment.Variables || `{}`))",
        **dict.fromkeys(("permissions", "event_sources")),
    }
    reading = Read(
        "list_functions",
        "Functions",
        arn=r"lambda:function:([^:]+)",
        one=("get_function", "@"),
        tags_call="list_tags",
    )
    creation = Create(
        "create_function",
        None,
        name=key,
        conflicts=(lag.CONFLICT,),
        needs=("iam:PassRole", "GetLayerVersion", *_NETWORK),
    )
    deletion = Delete("delete_function", held=(lag.CONFLICT,))
    tag_calls = Tagging("tag_resource", "untag_resource", "Resource", "arn")
    create_takes = ("role", *_CODE, ...)
    leaving = ("Deleting",)
    failed_states: ClassVar = {
        "Failed": "Mend that and deploy again, or set `replace: True`.",
        "UpdateFailed": "It still runs as before. Mend that, and run again.",
    }
    timeout = 600.0
    largest_zip: ClassVar[float] = code.LARGEST_UPLOAD

    # Reading

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        """The listing has neither states, tags nor images, so each function is read by itself."""
        if names is None:
            names = [each[self.key] for each in self.reading.listing(aws, self.service)]
        return super().read_items(aws, names)

    def convert(self, item: Reply) -> Resource:
        if "Configuration" not in item:
            return super().convert(item)
        held = item["Configuration"]
        if error := item.get("TagsError"):
            raise CloudError(f"Cannot read the tags of {held[self.key]}: {error.get('Message')}")
        found = super().convert(held | item.get("Code", {})) | tagging.fields(item.get("Tags"))
        update = _UPDATE_STATES.get(held.get("LastUpdateStatus"))
        if update == "Updating" or (update and found["state"] not in ("Pending", "Failed")):
            found |= {"state": update, "state_reason": held.get("LastUpdateStatusReason")}
        return found

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        return [self.convert(each) for each in self.reading.listing(aws, self.service)]

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        """botocore's waiters take a new function that a read misses for an error."""
        return {each["id"]: self.call(aws, "get_function", each) for each in resources}

    @detail("environment", "environment_pillar", calls=["GetFunctionConfiguration"])
    def _environment(self, aws: Account, found: Resource, wanted: FunctionArgs | None) -> Resource:
        """The values are compared here, so that no resource ever holds them."""
        if not wanted or wanted.environment is None:
            return {}
        reply = self.call(aws, "get_function_configuration", found).get("Environment", {})
        if error := reply.get("Error"):
            raise CloudError(f"Cannot read the variables of {found['id']}: {error.get('Message')}")
        held, given = reply.get("Variables", {}), wanted.environment
        _hide(aws, held)
        differing = sorted(key for key in {*held, *given} if held.get(key) != given.get(key))
        return {"variables": sorted(held), "differing_variables": differing}

    @detail("source", calls=["s3:GetObject"])
    def _code_in_s3(self, aws: Account, found: Resource, wanted: FunctionArgs | None) -> Resource:
        in_s3 = code.InS3.parse(wanted.source if wanted else None)
        return {"code_is_stale": not in_s3.is_deployed(aws, found)} if in_s3 else {}

    @detail("permissions", calls=["GetPolicy"])
    def _permissions(self, aws: Account, found: Resource, _: FunctionArgs | None) -> Resource:
        return {"permissions": statements.read(aws, found["id"])}

    @detail("event_sources", calls=["ListEventSourceMappings"])
    def _event_sources(self, aws: Account, found: Resource, _: FunctionArgs | None) -> Resource:
        return {"event_sources": sources.read(aws, found)}

    # Planning

    def resolve(self, reader: Reader, wanted: FunctionArgs, found: Resource | None) -> FunctionArgs:
        if wanted.timeout is not None and wanted.function_timeout is None:
            raise InputError(
                "`timeout` limits salt-ext's own waits. For how long the function may run, give "
                "`function_timeout`: in its place, or beside it."
            )
        wanted = hidden.from_pillar(reader.cloud.host, wanted, "environment")
        if wanted.source and not code.InS3.parse(wanted.source):
            source = reader.cloud.host.source(wanted.source, "source")
            content = _checked(code.archive(source), wanted)
            _check_handler(content, wanted, found or {})
            if len(content) > self.largest_zip:
                raise InputError(
                    f"The zip of {source.given} has {len(content) / 2**20:.0f} MB, and Lambda "
                    "takes 50 directly. Put a zip into a bucket with `aws_s3_object`, and give "
                    "its s3:// URL."
                )
            wanted = wanted.but(source=source.pinned, code_sha256=code.sha256(content))
        wanted = super().resolve(reader, wanted, found)
        _network(wanted, found or {})
        return wanted

    def observe(self, reader: Reader, wanted: FunctionArgs, found: Resource) -> Resource:
        """In a dry run, the zip in S3 may be one that an earlier state would put."""
        coming = (url for it in reader.planned("aws_s3_object") for url in it.get("putting", ()))
        return found | {"code_is_stale": True} if wanted.source in coming else found

    def immovable(self, wanted: FunctionArgs, found: Resource) -> Changes:
        package_type = "Image" if wanted.image else "Zip" if wanted.source else None
        if package_type not in (None, found["package_type"]):
            if found["package_type"] not in ("Image", "Zip"):
                raise Incomplete(f"AWS's reply about {found['name']}", "a known package type")
            return change("package_type", found["package_type"], package_type)
        is_broken = wanted.replace and found["state"] == "Failed"
        return change("state", "Failed", None) if is_broken else {}

    def compare(self, wanted: FunctionArgs, found: Resource, name: str) -> Changes:
        if name == "source":
            return change(name, "(other code)", wanted.source) if found.get("code_is_stale") else {}
        if name == "environment":
            keys, given = found.get("differing_variables", ()), wanted.environment or {}
            old = {key: "(another value)" for key in keys if key in found["variables"]}
            return change(name, old, {key: HIDDEN for key in keys if key in given}) if keys else {}
        held = found.get(name) or []
        if name == "permissions":
            add, remove = statements.difference(wanted.permissions or [], held, wanted.purge)
            return change(name, [*map(statements.grant_of, remove)], add) if add or remove else {}
        if name == "event_sources":
            write, remove = sources.difference(wanted.event_sources or [], held, wanted.purge)
            before = [*(it for _, it in write if it), *remove]
            return change(name, before, [it for it, _ in write]) if write or remove else {}
        return super().compare(wanted, found, name)

    def planned(self, wanted: FunctionArgs) -> Resource:
        if not wanted.image:
            wanted.require("create a function with no `image`", "source", "runtime", "handler")
        return super().planned(wanted) | wanted.given("code_sha256", "image", "architecture")

    def plan_update(self, wanted: FunctionArgs, found: Resource) -> Iterator[Step]:
        if self.changes(wanted, found, "architecture") and not wanted.image:
            wanted.require("change the `architecture`", "source")
        if found["state"] in _BUSY or sources.is_busy(found.get("event_sources") or []):
            yield self.step("wait_ready", found, {})
        elif found["state"] == "UpdateFailed" and not self.changes(
            wanted, found, *_SETTINGS, *_CODE
        ):
            # The status of a failed update stays until another one succeeds.
            mended = change("state", found["state"], "Active")
            yield self.step("set_configuration", found, mended, memory_size=found["memory_size"])
        yield from super().plan_update(wanted, found)

    def claims(self, wanted: FunctionArgs, found: Resource) -> Mapping[str, Any]:
        given = wanted.environment
        return hidden.claim(found, None if given is None else json.dumps(given, sort_keys=True))

    def finish(self, reader: Reader, wanted: FunctionArgs, plan: Plan) -> Plan:
        found = plan.resource or {}
        added, _ = statements.difference(
            wanted.permissions or [], found.get("permissions") or [], False
        )
        for each in (each for each in added if each.is_open):
            reader.cloud.warn(
                f"`permissions` lets any AWS account invoke it through {each.principal}. "
                "Give `source_arn` or `source_account`."
            )
        is_managed = mark_of(found, "stack") == wanted.stack or reader.cloud.work.adopt_from
        if not handover.is_due(found) or not is_managed or any(it.removes for it in plan.steps):
            return plan
        if handover.is_declared(reader, handover.FUNCTION, found["id"]):
            return plan
        whole = wanted.permissions is not None
        whole &= not handover.is_declared(reader, handover.PERMISSION)
        ids = reader.call(f"{self.name}.old_entries", name=found["id"], with_permissions=whole)
        plan.extra["takes_over"] = [{"kind": handover.OLD_KIND, "id": each} for each in ids]
        step = self.step("take_over", found, {}, with_permissions=whole)
        plan.steps.insert(0, replace(step, action="record"))
        return plan

    def plan_delete(self, reader: Reader, wanted: FunctionArgs, found: Resource) -> Iterator[Step]:
        """In a replace, mappings that the state does not manage go on to serve the new function."""
        keep = bool(wanted.replace and self.immovable(wanted, found)) and not wanted.event_sources
        yield self.delete_step(found, keep_event_sources=keep)

    def unnamed_needs(self, given: Mapping[str, Any], named: Any) -> tuple[str, ...]:
        return ("aws_s3_object",) if str(given.get("source")).startswith("s3://") else ()

    def exported(self, survey: Survey, found: Resource) -> State:
        """The code and the variables are left out, and so are lists that a state cannot say."""
        state = super().exported(survey, found)
        given = state.arguments
        grants = [*map(statements.grant_of, given["permissions"])]
        known = statements.Permission.model_fields.keys()
        plain = all(it.keys() <= known and isinstance(it["principal"], str) for it in grants)
        given["permissions"] = grants if plain else None
        keys, mappings = ("arn", "starting_position", *sources.SETTINGS), given["event_sources"]
        plain = all(it["arn"] and it["starting_position"] != "AT_TIMESTAMP" for it in mappings)
        mappings = [without_none({key: each[key] for key in keys}) for each in mappings]
        given["event_sources"] = mappings if plain else None
        given |= {key: None for key, value in given.items() if not value or key == "code_sha256"}
        return state

    # Writing

    def send_create(self, aws: Account, wanted: FunctionArgs, params: Reply) -> Resource:
        self.planned(wanted)
        _hide(aws, wanted.environment or {})
        in_s3 = code.InS3.parse(wanted.source)
        stamp = in_s3.stamp(aws) if in_s3 else None
        params |= {
            "Code": _code_parameters(aws, wanted),
            "PackageType": "Image" if wanted.image else "Zip",
            "Architectures": wanted.architecture and [wanted.architecture],
        }
        # A run with other code or variables must still find what a killed one has made.
        made = self.create_once(aws, wanted.name, wanted.tags, params, lag.new_role(), request={})
        return self._note_code(aws, self.wait(aws, "FunctionActiveV2", made), stamp)

    @operation("ListEventSourceMappings")
    def wait_ready(self, aws: Account, function: Found) -> Resource:
        """Wait until the function and its event sources have finished their changes."""
        function = self._idle(aws, function)
        sources.write(aws, function, [], purge=False)
        return function

    @operation(
        "UpdateFunctionConfiguration",
        "GetFunctionConfiguration",
        "iam:PassRole",
        "GetLayerVersion",
        *_NETWORK,
        updates=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="worker memory_size=256",
    )
    def set_configuration(self, aws: Account, function: Found, **given: Any) -> Resource:
        """Change settings, given as the state takes them, and wait until they are in effect."""
        wanted = self.wanted(aws, function, **given)
        _hide(aws, wanted.environment or {})
        values = wanted.given(*given)
        if values.keys() & {"subnets", "security_groups"}:
            values |= _network(wanted, function)
        self._update(aws, "update_function_configuration", function, to_api(self.arguments, values))
        return self.until_shown(aws, function, wanted, *given)

    @operation(
        "UpdateFunctionCode",
        "s3:GetObject",
        "s3:GetObjectVersion",
        updates=_CODE,
        along_with=_CODE,
        example="worker source=salt://serverless/code",
    )
    def deploy(
        self,
        aws: Account,
        function: Found,
        source: Name | None = None,
        image: Name | None = None,
        architecture: Architecture | None = None,
        code_sha256: Name | None = None,
    ) -> Resource:
        """Send the function its code, from ``source`` or ``image``, and wait until that runs."""
        if bool(source) == bool(image):
            raise InputError("Give either `source` or `image`.")
        given = {"image": image, "architecture": architecture, "code_sha256": code_sha256}
        wanted = self.wanted(aws, function, source=source, **given)
        in_s3 = code.InS3.parse(source)
        stamp = in_s3.stamp(aws) if in_s3 else None
        params = _code_parameters(aws, wanted) | {"Architectures": architecture and [architecture]}
        sent = self._update(aws, "update_function_code", function, params)["CodeSha256"]
        shown = self.until(aws, function, "show its new code", lambda it: it["code_sha256"] == sent)
        return self._note_code(aws, shown, stamp)

    @operation(
        "AddPermission",
        "RemovePermission",
        "GetPolicy",
        updates=["permissions"],
        along_with=["purge"],
        example="worker '[{principal: \"210987654321\"}]'",
    )
    def set_permissions(
        self,
        aws: Account,
        function: Found,
        permissions: Many[statements.Permission],
        purge: Flag = True,
    ) -> Resource:
        """Grant these permissions and, with ``purge``, take all others away."""
        statements.write(aws, function["id"], permissions, purge)
        wanted = self.wanted(aws, function, permissions=permissions, purge=purge)
        return self.until_shown(aws, function, wanted, "permissions")

    @operation(
        "CreateEventSourceMapping",
        "UpdateEventSourceMapping",
        "DeleteEventSourceMapping",
        "ListEventSourceMappings",
        updates=["event_sources"],
        along_with=["purge"],
        example="worker '[{queue: jobs}]'",
    )
    def set_event_sources(
        self, aws: Account, function: Found, event_sources: sources.EventSources, purge: Flag = True
    ) -> Resource:
        """Have Lambda read these queues and streams for it and, with ``purge``, no others."""
        wanted = self.wanted(aws, function, event_sources=event_sources)
        sources.write(aws, function, wanted.event_sources or [], purge)
        return function | {"event_sources": sources.read(aws, function)}

    @operation("ssm:GetParameter", "GetPolicy", needed_with=["adopt"])
    def old_entries(self, aws: Account, function: Found, with_permissions: Flag) -> list[str]:
        """Return its id in ``aws_resource`` and, ``with_permissions``, those of its statements."""
        return [each.id for each in handover.entries(aws, function, with_permissions)]

    @operation("ssm:DeleteParameter", needed_with=["adopt"])
    def take_over(self, aws: Account, function: Found, with_permissions: Flag) -> Resource:
        """Take it over from ``aws_resource`` and, ``with_permissions``, its statements too."""
        for each in handover.entries(aws, function, with_permissions):
            ledger.erase(aws, each)
        taken: Resource = self.set_marks(aws, function, remove=["kind"])
        return taken

    @operation("ListEventSourceMappings", "DeleteEventSourceMapping", destroys="find_to_delete")
    def delete(self, aws: Account, name: Name, keep_event_sources: Flag = False) -> Resource | None:
        """Delete the function and, unless ``keep_event_sources``, its event source mappings."""
        if not (function := self.recall(aws, name)):
            return None
        if not keep_event_sources:
            sources.write(aws, function, [], purge=True)
        old = handover.entries(aws, function, True) if handover.is_due(function) else []
        self.delete_and_wait(aws, function)
        for each in old:
            ledger.erase(aws, each)
        return function

    def _idle(self, aws: Account, function: Resource) -> Resource:
        """Wait out a change that is under way. If that one fails, ours may still mend it."""
        if function["state"] not in _BUSY:
            return function
        return self.until(aws, function, "be ready", lambda it: it["state"] not in _BUSY)

    def _update(self, aws: Account, call: str, function: Resource, params: Reply) -> Reply:
        self._idle(aws, function)
        reply = self.call(aws, call, function, lagging=lag.passing(lag.CONFLICT), **params)
        self.wait_all(aws, "FunctionUpdatedV2", [function])
        return reply

    def _note_code(self, aws: Account, function: Resource, stamp: str | None) -> Resource:
        """Mark which object in S3 has just been deployed, if one has."""
        if code.OLD_TAG in function["tags"]:
            function = self.retag(aws, [function], None, [code.OLD_TAG])[0]
        if stamp:
            mark = {code.MARK: f"{stamp} {digest(function['code_sha256'])}"}
            function = self.set_marks(aws, function, mark)
        return function


def _code_parameters(aws: Account, wanted: FunctionArgs) -> Reply:
    if not wanted.source:
        return {"ImageUri": wanted.image}
    if in_s3 := code.InS3.parse(wanted.source):
        return in_s3.parameters
    return {"ZipFile": _checked(code.archive(aws.host.source(wanted.source, "source")), wanted)}


def _checked(content: bytes, wanted: FunctionArgs) -> bytes:
    if wanted.code_sha256 not in (None, code.sha256(content)):
        raise InputError(
            f"The zip of {wanted.source} has the digest {code.sha256(content)}, and not "
            f"{wanted.code_sha256}. Its files have changed since that was taken."
        )
    return content


def _check_handler(content: bytes, wanted: FunctionArgs, found: Resource) -> None:
    """A layer, or a search path in a variable, may bring the handler from elsewhere."""
    will_be = found | wanted.given("runtime", "handler", "layers")
    variables = found.get("variables", ()) if wanted.environment is None else wanted.environment
    if will_be.get("handler") and not will_be.get("layers") and _PATHS.isdisjoint(variables):
        runtime = will_be.get("runtime") or ""
        code.check_handler(content, str(wanted.source), runtime, will_be["handler"])


def _network(wanted: FunctionArgs, found: Resource) -> dict[str, list[str]]:
    """Return both lists as they will be, since Lambda takes neither without the other."""
    held = {"subnets": found.get("subnet_ids"), "security_groups": found.get("security_group_ids")}
    network = {key: value or [] for key, value in (held | wanted.given(*held)).items()}
    if bool(network["subnets"]) != bool(network["security_groups"]):
        raise InputError("Give both `subnets` and `security_groups`, or `[]` for both.")
    return network


def _hide(aws: Account, variables: Mapping[str, str]) -> None:
    """Lambda quotes the variables in some errors, as they are or as JSON."""
    aws.secrets.update(variables.values(), (json.dumps(it)[1:-1] for it in variables.values()))
