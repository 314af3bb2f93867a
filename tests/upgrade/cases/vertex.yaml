version: 1
name: live
project: acme-ml
zone: us-central1-b
orchestrator: vertex
pools:
  train: {machine: a3-ultragpu-8g, nodes: 4, capacity: {type: flex-start, duration: 3d}}
vertex:
  command: [bash, train.sh]
