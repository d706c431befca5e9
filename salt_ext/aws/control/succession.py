"""Tells whether a replace can make the new resource before it deletes the old one."""

from salt_ext.aws.control import known
from salt_ext.aws.control.declared import Declared
from salt_ext.aws.control.observed import Observed


def can_coexist(declared: Declared, old: Observed) -> bool:
    """As in CloudFormation the successor comes first, unless the two would share a unique value."""
    schema = declared.schema
    if schema.document.get("replacementStrategy") == "delete_then_create":
        return False
    if schema.has_own_identifier or schema.noun.endswith(("Association", "Attachment")):
        return False
    # Without the ledger, a later run could not tell which of the two is the old one.
    if not old.has_ledger:
        return False
    changed = {each.place.steps[0] for each in old.outstanding(declared)}
    return not any(
        name == schema.name_property or known.is_unique(schema.noun, name)
        for name in declared.properties.keys() - changed
    )
