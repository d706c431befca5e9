"""An environment that leads to the sandbox and nowhere else."""

import os

CLOUD_VARIABLES = ("AWS_", "CLC_", "GOOGLE_", "CLOUDSDK_", "GCE_", "GCLOUD_")


def only_the_sandbox(cloud):
    kept = {key: value for key, value in os.environ.items() if not key.startswith(CLOUD_VARIABLES)}
    return kept | cloud.env()
