"""How each argument of a state is compared with a server."""

from salt_ext.clc.arguments import ServerArgs
from salt_ext.core.plan import HIDDEN, Changes, change, differences
from salt_ext.core.resource import Resource

POLICIES = {
    "alert": ("alert_policy_id", "alert_policy_name"),
    "anti_affinity": ("anti_affinity_policy_id", "anti_affinity_policy_name"),
    "cpu_autoscale": ("cpu_autoscale_policy_id",),
}
"""Each sort of policy, with the arguments that name one."""
_KNOWN = {
    "type": ("standard", "hyperscale", "bareMetal"),
    "storage_type": ("standard", "premium", "hyperscale"),
}


def compare(wanted: ServerArgs, found: Resource, name: str) -> Changes:
    """Return how an argument differs. A value that the reply lacks, or that is new, does not."""
    new = getattr(wanted, name)
    if name in _KNOWN and found[name] not in _KNOWN[name]:
        return {}
    if name in ("cpu", "memory") and found[name] is None:
        return {}
    if name == "template":
        # The provider forgets the template; only a server that we built has it in its mark.
        same = not found[name] or new.lower() in found[name].lower()
        return {} if same else change(name, found[name], new)
    if name == "ip_address":
        same = not found["private_ips"] or new in found["private_ips"]
        return {} if same else change(name, found["private_ip"], new)
    if name == "password":
        return change(name, HIDDEN, "(new value, hidden)") if found.get("other_password") else {}
    if name == "custom_fields":
        had = found[name]
        put = {key: value for key, value in new.items() if had.get(key, "") != value}
        return change(name, {key: had[key] for key in put if key in had}, put)
    if sort := next((sort for sort, names in POLICIES.items() if name in names), None):
        return change(f"{sort}_policy", None, new) if sort in found["lacks"] else {}
    if name == "add_public_ip":
        return change("public_ip", False, True) if new and not found["public_ip"] else {}
    if name == "public_ip_ports":
        if wanted.add_public_ip and not found["public_ip"]:
            return change(name, None, wanted.ports() or None)
        return {} if found["ports"] is None else change(name, found["ports"], wanted.ports())
    return differences(wanted, found, name)
