"""For each kind, how the provider's own API shows it. Nothing here imports the product."""

from tests.kinds.witnesses import compute, data, front, network, others, shipping

WITNESSES = {
    kind: witness
    for module in (compute, data, front, network, others, shipping)
    for kind, witness in module.WITNESSES.items()
}
