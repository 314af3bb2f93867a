version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: vms
pools:
  slice: {machine: ct6e-standard-4t, topology: 4x4, capacity: spot}
  mega: {machine: a3-megagpu-8g, nodes: 2, capacity: spot}
  flex: {machine: a3-ultragpu-8g, nodes: 2, capacity: {type: flex-start, duration: 3d}}
  cpu: {machine: n2-standard-8, nodes: 2, placement: compact, startup_script: date}
storage:
  checkpoints: {type: bucket}
  home: {type: filestore}
