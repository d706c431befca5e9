"""Google Cloud: the TPU API, v2 and v1."""
