- rule: lustre-name
  fails: |
    pools:
      p: {machine: n2-standard-8, nodes: 2}
    storage:
      scratch: {type: lustre, share: fast_scratch}
  at: storage.scratch.share
  says: [eight letters, "`scratch`"]
  fix: [storage.scratch.share=scratch]
- rule: lustre-same-name
  fails: |
    pools:
      p: {machine: n2-standard-8, nodes: 2}
    storage:
      data: {type: lustre}
      scratch: {type: lustre}
  at: storage.scratch.share
  says: ["`data` and `scratch`", "data is lost"]
  fix: [storage.scratch.share=scratch]
- rule: lustre-driver
  fails: |
    pools:
      p: {machine: g2-standard-8, nodes: 2, image: ubuntu}
    storage:
      data: {type: lustre}
  at: pools.p.image
  says: [1.36.0-gke.3302001]
  fix: ['gke.version="1.36"']
- rule: lustre-client
  fails: |
    orchestrator: vms
    pools:
      p: {machine: g2-standard-8, nodes: 2}
    storage:
      data: {type: lustre}
  at: pools.p.machine
  says: [ubuntu-24.04, x86_64]
  fix: [pools.p.image=ubuntu-22.04]
