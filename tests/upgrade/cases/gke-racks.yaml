version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: gke
pools:
  nvl: {machine: a4x-highgpu-4g, nodes: 18, capacity: {type: reservation, name: gb200}}
gke:
  addons: [kueue]
