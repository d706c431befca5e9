"""What can change on a built server: size, description, password, custom fields and policies."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from salt_ext.clc import catalog, jobs, naming, reads
from salt_ext.clc.account import Account
from salt_ext.core.errors import ProviderError
from salt_ext.core.resource import Resource, satisfies
from salt_ext.core.wait import NotYet

_ON_SERVER = {"anti_affinity": "antiAffinityPolicy", "cpu_autoscale": "cpuAutoscalePolicy"}


def _patch(clc: Account, found: Resource, **members: Any) -> str | None:
    body = [{"op": "set", "member": member, "value": value} for member, value in members.items()]
    send = partial(clc.call, "PATCH", clc.path("servers", found["id"]), body)
    return jobs.job_of(reads.past_lag(clc, found, send))


def resize(clc: Account, servers: Sequence[Resource], **size: int) -> list[Resource]:
    jobs.finish(clc, {each["id"]: _patch(clc, each, **size) for each in servers}, "resize")
    # The provider may restart a server, and the next batch must wait until this one is back.
    running = {each["id"] for each in servers if each["state"] == "running"}

    def done(now: Resource) -> bool:
        return satisfies(now, size) and (now["id"] not in running or now["state"] == "running")

    return reads.finder().until_all(clc, servers, "be up with the new size", done)


def describe(clc: Account, found: Resource, text: str, marks: Mapping[str, str]) -> None:
    """Set the description, which holds both the user's text and our marks."""
    mark = naming.Mark(found["name"], found["template"], found["counted"], marks)
    _patch(clc, found, description=mark.onto(text))


def set_description(clc: Account, servers: Sequence[Resource], text: str) -> list[Resource]:
    for each in servers:
        describe(clc, each, text, each["marks"])
    return reads.until(clc, servers, "show the new description", description=text)


def password_of(clc: Account, found: Resource) -> str:
    """Return the administrator's password. It is kept out of every later error message."""
    send = partial(clc.get, clc.path("servers", found["id"], "credentials"))
    clc.secrets.add(password := str(reads.past_lag(clc, found, send).get("password") or ""))
    return password


def set_password(clc: Account, servers: Sequence[Resource], password: str) -> None:
    """The provider takes a new password only together with the current one."""
    clc.secrets.add(password)

    def lacks(found: Resource) -> bool:
        return password_of(clc, found) != password

    queued = {}
    for each in servers:
        if (current := password_of(clc, each)) == password:
            continue
        try:
            queued[each["id"]] = _patch(
                clc, each, password={"current": current, "password": password}
            )
        except ProviderError as error:
            # A repeat of a call whose reply was lost no longer has the current password.
            if error.code != "400" or not reads.shows(clc, each, lambda it: not lacks(it)):
                raise
    jobs.finish(clc, queued, "change the password of")
    reads.finder().until_all(clc, servers, "show the new password", lambda it: not lacks(it))


def set_custom_fields(
    clc: Account, servers: Sequence[Resource], values: Mapping[str, str]
) -> list[Resource]:
    for each in servers:
        # The provider takes the whole list, and drops what is left out.
        merged = {**each["custom_fields"], **values}
        _patch(clc, each, customFields=[{"id": k, "value": v} for k, v in merged.items()])
    return reads.finder().until_all(
        clc,
        servers,
        "show the custom fields",
        lambda each: all(each["custom_fields"].get(k, "") == v for k, v in values.items()),
    )


def set_policy(
    clc: Account, servers: Sequence[Resource], kind: catalog.PolicyKind, policy_id: str
) -> list[Resource]:
    for each in servers:
        if kind == "alert":
            _add_alert_policy(clc, each, policy_id)
        else:
            path = clc.path("servers", each["id"], _ON_SERVER[kind])
            reads.past_lag(clc, each, partial(clc.call, "PUT", path, {"id": policy_id}))

    def probe() -> None:
        members = policy_members(clc, servers, kind, policy_id)
        if missing := [each["id"] for each in servers if each["id"] not in members]:
            raise NotYet(f"not on {', '.join(missing)}")

    clc.wait(f"the policy {policy_id} to show", probe, reads.TIMEOUT)
    return reads.until(clc, servers, "show")


def _add_alert_policy(clc: Account, found: Resource, policy_id: str) -> None:
    path = clc.path("servers", found["id"], "alertPolicies")
    try:
        reads.past_lag(clc, found, partial(clc.call, "POST", path, {"id": policy_id}))
    except ProviderError as error:
        # A repeat of a call whose reply was lost is refused.
        if error.code != "400" or not reads.shows(
            clc, found, lambda now: policy_id in now["alert_policy_ids"]
        ):
            raise


def policy_members(
    clc: Account, servers: Sequence[Resource], kind: catalog.PolicyKind, policy_id: str
) -> list[str]:
    """Those of ``servers`` that have the policy. Each kind shows that in another place."""
    ids = [each["id"] for each in servers]
    if kind == "anti_affinity":
        return [each for each in catalog.policy(clc, kind, policy_id)["server_ids"] if each in ids]
    if kind == "alert":
        found = reads.finder().find(clc, ids)
        return [each["id"] for each in found if policy_id in each["alert_policy_ids"]]
    return [each["id"] for each in servers if _autoscale_policy(clc, each) == policy_id]


def _autoscale_policy(clc: Account, found: Resource) -> str | None:
    path = clc.path("servers", found["id"], _ON_SERVER["cpu_autoscale"])
    try:
        return str(reads.past_lag(clc, found, partial(clc.get, path)).get("id")).lower()
    except ProviderError as error:
        if error.code != "404":
            raise
        return None
