version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: gke
pools:
  a4: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: b200}}
  flex: {machine: a3-ultragpu-8g, nodes: 2, capacity: flex-start}
  mega: {machine: a3-megagpu-8g, nodes: 2, capacity: spot}
  high: {machine: a3-highgpu-8g, nodes: 2, capacity: spot}
  l4: {machine: g2-standard-24, min_nodes: 0, max_nodes: 2}
  cpu: {machine: n2-standard-8, nodes: 1}
  hpc: {machine: h4d-highmem-192, nodes: 2}
  tpu: {machine: ct6e-standard-4t, topology: 4x4, slices: 2, capacity: spot}
storage:
  checkpoints: {type: bucket}
  home: {type: filestore}
  data: {type: lustre}
  scratch: {type: lustre}
gke:
  addons: [kueue, jobset, leader-worker-set, ray]
