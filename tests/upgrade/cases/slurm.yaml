version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: slurm
pools:
  train: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: b200}}
  cpu: {machine: n2-standard-32, nodes: 2}
storage:
  checkpoints: {type: bucket}
