version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: cluster-director
pools:
  train: {machine: a4-highgpu-8g, nodes: 8, capacity: {type: reservation, name: b200}}
  burst: {machine: a4-highgpu-8g, max_nodes: 4, capacity: spot}
slurm:
  default_partition: train
