"""
The lists of arguments in ``sys.doc`` and ``sys.state_doc``.

An argument's meaning is the docstring under it in the kind's model. Reading those from the source
would slow every run, so ``make docs`` writes them to ``meanings.json``, along with the reference.
"""

import functools
import json
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

MEANINGS = Path(__file__).with_name("meanings.json")
EVERY_STATE = "*"
"""The key, in that file, of the arguments that all states share."""
CHANGES_IN_PLACE = "These change in place:"
"""The line that opens the part of a kind's docstring which is there for its contract test."""
ARGUMENTS = "Its arguments:"

_PARAMETERS = {
    "addresses": "Private IP addresses.",
    "alias": "The alias, with or without `alias/`.",
    "attribute": "A key of what `get` returns. Dots lead into a mapping or a list.",
    "block": "An IPv6 CIDR block, or the number of a /64 in the VPC's block.",
    "delete_data": "Allow the call to lose data.",
    "destination": "The route's destination.",
    "direction": "`ingress` or `egress`.",
    "document": "The policy: a mapping, or JSON text.",
    "enabled": "Whether the setting is on.",
    "executable_by": "Only the images that these accounts may launch.",
    "fields": "Which of the attributes to read. By default, all.",
    "filters": "A mapping of the names of EC2's filters to their values.",
    "force": "Do not wait for a clean shutdown.",
    "instance_id": "The id of an instance.",
    "instance_port": "The port of the instances.",
    "is_default": "Whether it is the region's default one.",
    "key": "The object's key.",
    "kind": "The sort of policy: `alert`, `anti_affinity` or `cpu_autoscale`.",
    "listener": "A listener, written like an entry of the state's `listeners`.",
    "name": "The resource's name, or its id.",
    "names": "Only the resources with one of these names or ids.",
    "network_interface_id": "The id of a network interface.",
    "number": "The rule's number.",
    "owners": "Only the images of these accounts, or of `self` or `amazon`.",
    "policy": "The policy, as the example shows it.",
    "policy_name": "The name of the inline policy.",
    "port": "The listener's port.",
    "ports": "The ports to open.",
    "protocol": "The protocol of those ports.",
    "public_ip": "The public IP address.",
    "remove": "The keys to remove.",
    "resume": "The processes to resume.",
    "reveal": "Show the values that would be hidden.",
    "rule": "A rule, written like an entry of the state's `ingress`.",
    "rules": "Rules, written like the state's `ingress`.",
    "source": "A path or a `salt://` URL.",
    "stack": "Only what this stack owns. `*` means any stack, or none.",
    "strategy": "`rolling`, or `refresh` for AWS's own instance refresh.",
    "subnet": "The name or the id of a subnet.",
    "suspend": "The processes to suspend.",
    "to": "The target group that takes over.",
    "version": "The version's number.",
    "vpc_id": "The id of a VPC.",
    "wait": "Return only once the change is complete.",
}
"""What the parameters of execution functions mean that are no arguments of the kind's states."""
_OF_A_FUNCTION = ("name", "stack", "delete_data")
"""These are arguments of every state too, where they mean more."""


def of_state(kind: str, taken: Collection[str], text: str) -> str:
    """Return the help of a state: ``text`` with its first example alone, and every argument."""
    usable = text.partition(CHANGES_IN_PLACE)[0].rstrip()
    meanings = _meanings()
    own = meanings.get(kind, {})
    shared = {
        it: told for it, told in meanings[EVERY_STATE].items() if it in taken and it not in own
    }
    return "\n\n".join([usable, ARGUMENTS, *_entries(own | shared)])


def of_parameters(kind: str, names: Iterable[str], text: str) -> list[str]:
    """Return a paragraph for each parameter of a function that its own ``text`` does not name."""
    meanings = _meanings()
    known = _PARAMETERS | meanings[EVERY_STATE] | meanings.get(kind, {})
    known |= {name: _PARAMETERS[name] for name in _OF_A_FUNCTION}
    told = set(re.findall(r"`(\w+)`", text))
    return _entries({name: known[name] for name in names if name in known and name not in told})


def _entries(meanings: Mapping[str, str]) -> list[str]:
    return [f"{name}\n    {text}" for name, text in meanings.items()]


@functools.cache
def _meanings() -> dict[str, dict[str, str]]:
    meanings: dict[str, dict[str, str]] = json.loads(MEANINGS.read_bytes())
    return meanings
