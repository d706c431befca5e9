"""An environment that leads to the sandbox and nowhere else."""

import os
import random

CLOUD_VARIABLES = ("AWS_", "CLC_", "GOOGLE_", "CLOUDSDK_", "GCE_", "GCLOUD_")


def only_the_sandbox(cloud):
    kept = {key: value for key, value in os.environ.items() if not key.startswith(CLOUD_VARIABLES)}
    return kept | cloud.env()


def start_afresh(sandbox, clock, monkeypatch, unkindness):
    """Empty the sandbox, and leave this process no way to any other cloud."""
    sandbox.unkindness = unkindness
    sandbox.reset(clock=clock)
    # The waits' jitter decides which call meets which fault.
    random.seed(0)
    for name in list(os.environ):
        if name.startswith(CLOUD_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in sandbox.env().items():
        monkeypatch.setenv(name, value)
