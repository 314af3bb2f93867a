- rule: service-machine
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: a3-highgpu-8g, nodes: 2, capacity: spot}
  at: pools.p.machine
  says: [Cluster Director does not offer A3 High, "`orchestrator: slurm`"]
  fix: [pools.p.machine=a3-megagpu-8g]
- rule: service-capacity
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: on-demand}
  at: pools.p.capacity
  says: [does not take A3 Mega as on-demand, flex-start or spot]
  fix: [pools.p.capacity=flex-start]
- rule: service-unconfirmed
  fails: |
    zone: asia-south1-b
    orchestrator: cluster-director
    pools:
      p: {machine: a3-ultragpu-8g, nodes: 2, capacity: spot}
  at: zone
  says: [not listed in asia-south1]
  fix: [zone=asia-south2-c]
- rule: service-reservation-block
  fails: |
    orchestrator: cluster-director
    pools:
      p:
        machine: a4-highgpu-8g
        nodes: 2
        capacity: {type: reservation, name: b200/reservationBlocks/b200-block-0001}
  at: pools.p.capacity.name
  says: [end the path at `b200`]
  fix: [pools.p.capacity.name=b200]
- rule: director-one-zone
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: spot, zone: us-central1-a}
  at: pools.p.zone
  says: [every node in us-central1-b]
  fix: [zone=us-central1-a]
- rule: director-one-zone
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: n2-standard-8, nodes: 2}
    storage:
      home: {type: filestore, existing: projects/acme-ml/locations/us-central1-a/instances/home}
  at: storage.home.existing
  says: [is in us-central1-a]
  fix: [zone=us-central1-a]
- rule: director-whole-racks
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: a4x-highgpu-4g, nodes: 8, capacity: {type: reservation, name: r}}
  at: pools.p.nodes
  says: [racks of 18]
  fix: [pools.p.nodes=18]
- rule: director-login
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: a4x-highgpu-4g, nodes: 18, capacity: {type: reservation, name: r}}
    slurm: {login: {machine: n2-standard-8}}
  at: slurm.login.machine
  says: [with A4X, c4a]
  fix: [slurm.login.machine=c4a-standard-8]
- rule: director-login
  fails: |
    orchestrator: cluster-director
    pools:
      p: {machine: n2-standard-8, nodes: 2}
    slurm: {login: {machine: n2-standard-64}}
  at: slurm.login.machine
  says: [up to 32 vCPUs]
  fix: [slurm.login.machine=n2-standard-32]
- rule: director-id-clash
  fails: |
    orchestrator: cluster-director
    pools:
      a-b: {machine: n2-standard-8, nodes: 2}
      abd44362: {machine: n2-standard-8, nodes: 2}
  at: pools.abd44362
  says: [both need the ID]
  fix: [pools.abd44362=null]
