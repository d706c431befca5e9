"""Route 53: moto's, with changes that take time and with small pages."""

import secrets
from typing import Any

from salt_ext.sandbox.aws import bridge, paging
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.wire import Json


def _key(context: Context, record: Json) -> str:
    zone = context.params["HostedZoneId"].rpartition("/")[2]
    return f"{zone} {record['Name'].rstrip('.').lower()} {record['Type']}"


def _escaped(name: str) -> str:
    """Route 53 takes a wildcard in either spelling, and lists it in octal."""
    return name.replace("*", r"\052")


def _change(context: Context, change_id: str, status: str) -> Json:
    info = {"Id": f"/change/{change_id}", "Status": status, "SubmittedAt": context.state.date()}
    return {"ChangeInfo": info}


@action("route53", "ChangeResourceRecordSets")
def _change_records(context: Context) -> Json:
    for change in context.params["ChangeBatch"]["Changes"]:
        record = change["ResourceRecordSet"]
        record["Name"] = _escaped(record["Name"])
    context.moto()
    for change in context.params["ChangeBatch"]["Changes"]:
        if change["Action"] != "DELETE":
            # Route 53's own API shows a change at once, so only ``hide_new`` hides a record.
            context.state.world.born("record", _key(context, change["ResourceRecordSet"]), lag=0)
    change_id = f"C{secrets.token_hex(8).upper()}"
    context.state.record_changes[change_id] = context.state.time.now() + context.lag
    return _change(context, change_id, "PENDING")


@action("route53", "GetChange")
def _get_change(context: Context) -> Json:
    change_id = context.need("Id").rpartition("/")[2]
    waiting = context.state.time.now() < context.state.record_changes.get(change_id, 0)
    return _change(context, change_id, "PENDING" if waiting else "INSYNC")


@action("route53", "ListResourceRecordSets")
def _list_records(context: Context) -> Any:
    if start := context.params.get("StartRecordName"):
        context.params["StartRecordName"] = _escaped(start)
    size = paging.size(context, int(context.params.get("MaxItems", 300)))
    result = bridge.render(context.call, context.moto(MaxItems=str(size)))
    seen = [it for it in result["ResourceRecordSets"] if context.sees(_key(context, it))]
    return {**result, "ResourceRecordSets": seen}
