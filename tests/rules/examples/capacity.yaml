- rule: capacity-not-sold
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: on-demand}
  at: pools.p.capacity
  says: ["reservation, future-reservation, calendar, flex-start or spot"]
  fix: ["pools.p.capacity=spot"]
- rule: capacity-not-sold
  fails: |
    pools:
      p: {machine: a4x-highgpu-4g, nodes: 18, capacity: spot}
  at: pools.p.capacity
  says: ["use reservation or future-reservation"]
  fix: ["pools.p.capacity=reservation"]
- rule: capacity-not-sold
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2}
  at: pools.p.capacity
  says: ["has no capacity"]
  fix: ["pools.p.capacity=spot"]
- rule: capacity-unconfirmed
  fails: |
    pools:
      p: {machine: h3-standard-88, nodes: 2, capacity: spot}
  at: pools.p.capacity
  says: ["no source"]
  fix: ["pools.p.capacity=on-demand"]
- rule: capacity-setting
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: spot, name: r}}
  at: pools.p.capacity.name
  says: ["spot has no `name`"]
  fix: ["pools.p.capacity.name=null"]
- rule: capacity-duration
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: flex-start, duration: 10d}}
  at: pools.p.capacity.duration
  says: ["at most 7d", "calendar"]
  fix: ["pools.p.capacity.duration=7d"]
- rule: capacity-duration
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: calendar, name: r, start: 2027-03-01, duration: 120d}}
  at: pools.p.capacity.duration
  says: ["at most 90d"]
  fix: ["pools.p.capacity.duration=90d"]
- rule: reservation-unnamed
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: reservation}
  at: pools.p.capacity
  says: ["`demo-p`"]
  fix: ["pools.p.capacity.name=b200"]
- rule: reservation-path
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: projects/acme-ml/zones/us-east4-b/reservations/r}}
  at: pools.p.capacity.name
  says: ["us-east4-b", "us-central1-b"]
  fix: ["zone=us-east4-b"]
- rule: reservation-path
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: r, sub_block: s}}
  at: pools.p.capacity.sub_block
  says: ["add `block`"]
  fix: ["pools.p.capacity.block=b"]
- rule: sub-block-per-rack
  fails: |
    pools:
      p: {machine: a4x-highgpu-4g, nodes: 36, capacity: {type: reservation, name: r, block: b, sub_block: s1}}
  at: pools.p.capacity.sub_block
  says: ["2 racks"]
  fix: ["pools.p.capacity.sub_block=[s1, s2]"]
- rule: reservation-mismatch
  fails: |
    pools:
      a: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: r}}
      b: {machine: a3-ultragpu-8g, nodes: 2, capacity: {type: reservation, name: r}}
  at: pools.b.capacity
  says: ["machine a4-highgpu-8g"]
  fix: ["pools.b.capacity.name=h200"]
- rule: reservation-overbooked
  fails: |
    pools:
      a: {machine: a4-highgpu-8g, nodes: 24, capacity: {type: reservation, name: r, total: 32}}
      b: {machine: a4-highgpu-8g, max_nodes: 16, capacity: {type: reservation, name: r}}
  at: pools
  says: ["40 nodes", "holds 32"]
  fix: ["pools.b.max_nodes=8"]
- rule: request-incomplete
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: calendar, name: r, request: true, total: 2}}
  at: pools.p.capacity.request
  says: ["`start` and `duration`"]
  fix: ["pools.p.capacity.start=2027-03-01", "pools.p.capacity.duration=30d"]
- rule: request-not-possible
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: reservation, name: r, request: true, total: 2}}
  at: pools.p.capacity.request
  says: ["use `type` calendar", account team]
  fix: ["pools.p.capacity.request=null"]
- rule: request-needs-account-team
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 4, capacity: {type: future-reservation, name: r, request: true, start: 2027-06-01, duration: 90d, total: 4}}
  at: pools.p.capacity.request
  says: [calendar, account team]
  fix: [pools.p.capacity.type=calendar]
- rule: reservation-ended
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 4, capacity: {type: calendar, name: r, start: 2026-03-01, duration: 30d}}
  at: pools.p.capacity.start
  says: ["2026-03-31", "`active: false`"]
  fix: [pools.p.capacity.active=false]
- rule: request-size
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: calendar, name: r, request: true, start: 2027-03-01, duration: 30d, total: 96}}
  at: pools.p.capacity.total
  says: ["at most 80"]
  fix: ["pools.p.capacity.total=80"]
- rule: request-is-a-purchase
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: calendar, name: r, request: true, start: 2027-03-01, duration: 30d, total: 8}}
  at: pools.p.capacity.request
  says: ["buys 8 x a4-highgpu-8g"]
  fix: ["waive.request-is-a-purchase=Approved in the Q1 budget"]
- rule: placement-not-offered
  fails: |
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: spot, placement: sub-block}
  at: pools.p.placement
  says: ["compact, block"]
  fix: ["pools.p.placement=block"]
- rule: placement-conflict
  fails: |
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: {type: reservation, name: r}, placement: compact}
  at: pools.p.placement
  says: ["conflicts with reservation `r`"]
  fix: ["pools.p.placement={policy: its-own}"]
- rule: placement-conflict
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: {type: flex-start, queued: true}, placement: compact}
  at: pools.p.placement
  says: ["queued"]
  fix: ["pools.p.placement=null"]
- rule: placement-too-large
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 32, capacity: spot, placement: sub-block}
  at: pools.p.placement
  says: ["22", "block"]
  fix: ["pools.p.placement=block"]
