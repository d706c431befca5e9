# A TPU VM, and a Spot one that is asked for through the queue and made again when preempted.

tpu-trainer:
  gcp_tpu.running:
    - name: trainer
    - zone: us-central1-b
    - accelerator_type: v3-8
    - runtime_version: tpu-ubuntu2204-base
    - external_ips: True
    - labels:
        team: ml
    - metadata:
        startup-script: |
          #!/bin/sh
          pip install 'jax[tpu]'

tpu-sweep:
  gcp_tpu.running:
    - name: sweep
    - zone: us-central1-b
    - accelerator_type: v3-8
    - runtime_version: tpu-ubuntu2204-base
    - spot: True
    - queued: True
