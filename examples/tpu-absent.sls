# Removes what tpu.sls made.

tpu-trainer:
  gcp_tpu.absent:
    - name: trainer
    - zone: us-central1-b

tpu-sweep:
  gcp_tpu.absent:
    - name: sweep
    - zone: us-central1-b
