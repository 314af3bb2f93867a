- rule: autopilot-machine
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: a4x-maxgpu-4g-metal, nodes: 18, capacity: {type: reservation, name: r}}
  at: pools.p.machine
  says: [bare metal]
  fix: [orchestrator=gke]
- rule: autopilot-machine
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: h4d-standard-192, nodes: 2}
  at: pools.p.machine
  says: [not known to run H4D]
  fix: [orchestrator=gke]
- rule: autopilot-minimum
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: g2-standard-8, min_nodes: 1, max_nodes: 4}
  at: pools.p.min_nodes
  says: [no idle nodes]
  fix: [pools.p.min_nodes=0]
- rule: autopilot-uncapped
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: n2-standard-8, max_nodes: 4}
  at: pools.p.max_nodes
  says: [4 nodes]
  fix: ["gke.addons=[kueue]"]
- rule: autopilot-channel
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: g2-standard-8, max_nodes: 4}
    gke: {release_channel: none}
  at: gke.release_channel
  says: ["rapid, regular or stable"]
  fix: [gke.release_channel=stable]
- rule: autopilot-shared-vpc
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    network:
      existing: {project: acme-host, network: shared, subnetwork: ml, pods_range: pods}
  at: pools.p.machine
  says: [Shared VPC]
  fix: [orchestrator=gke]
- rule: autopilot-shared-vpc
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: ct6e-standard-4t, topology: 4x4, slices: 2, extra_nics: true}
    network:
      existing: {project: acme-host, network: shared, subnetwork: ml, pods_range: pods}
  at: pools.p.extra_nics
  says: [Shared VPC]
  fix: [orchestrator=gke]
- rule: autopilot-net-admin
  fails: |
    orchestrator: gke-autopilot
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: spot}
    gke:
      allow_net_admin: false
      components: {tcpxo: {enabled: false}, device-injector: {enabled: false}}
  at: gke.allow_net_admin
  says: ["NET_ADMIN"]
  fix: [gke.allow_net_admin=true]
