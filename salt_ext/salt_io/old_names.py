"""
The ``boto_*`` states that a kind must know of, when it looks at the other states of its run.

A file may mix old and native names, so this cannot wait until ``legacy/`` is loaded.
"""

from collections.abc import Mapping
from typing import Any

from salt_ext.core.resource import as_list

_VPC = {"vpc": ("vpc_name", "vpc_id")}
_LISTS = ("subnets", "zones")
_MEANINGS: dict[tuple[str, str], tuple[str, str, Mapping[str, tuple[str, ...]]]] = {
    ("boto_vpc", "absent"): ("aws_vpc", "absent", {}),
    ("boto_vpc", "subnet_present"): (
        "aws_subnet",
        "present",
        {**_VPC, "route_table": ("route_table_name", "route_table_id")},
    ),
    ("boto_vpc", "route_table_present"): (
        "aws_route_table",
        "present",
        {**_VPC, "subnets": ("subnet_names", "subnet_ids")},
    ),
    ("boto_secgroup", "absent"): ("aws_security_group", "absent", _VPC),
    ("boto_asg", "absent"): (
        "aws_asg",
        "absent",
        {"subnets": ("subnet_names", "vpc_zone_identifier"), "zones": ("availability_zones",)},
    ),
}
"""By old module and function: the kind, its goal, and the old spellings of its arguments."""


def meaning(
    module: str, function: str, written: Mapping[str, Any]
) -> tuple[str, str, Mapping[str, Any]]:
    """Return the kind, the goal and the arguments that a state stands for."""
    if (module, function) not in _MEANINGS:
        return module, function, written
    kind, goal, spellings = _MEANINGS[module, function]
    arguments = dict(written)
    for name, old_names in spellings.items():
        if values := [written[old] for old in old_names if written.get(old)]:
            listed = [item for value in values for item in as_list(value)]
            arguments[name] = listed if name in _LISTS else values[0]
    return kind, goal, arguments
