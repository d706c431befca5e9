"""What the old names still take from here. It goes once they call the gate."""

from collections.abc import Mapping
from typing import Any

from salt_ext.core import gate
from salt_ext.core.cautions import warnings
from salt_ext.core.plan import Plan

__all__ = ["check_selectors", "warnings"]


def check_selectors(kind: Any, given: Mapping[str, Any], plan: Plan) -> None:
    gate.check_selectors(kind.selectors, given, plan)
