- rule: gke-component-setting
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    gke:
      components:
        tcpxo: {image: "example.com/plugin:v2"}
  at: gke.components.tcpxo
  says: [networks and gib]
  fix: [gke.components.tcpxo=null, "gke.components.gib={image: 'example.com/plugin:v2'}"]
- rule: gke-component-setting
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    gke:
      components:
        gib: {version: 1.1.2}
  at: gke.components.gib.version
  says: [would be ignored, image or manifest]
  fix: [gke.components.gib.version=null]
- rule: gke-component-text
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    gke:
      components:
        gib: {manifest: ./installer.yaml}
  at: gke.components.gib.manifest
  says: [not a path or URL]
  fix: [gke.components.gib.manifest=null]
- rule: gke-vendor-manifest
  fails: |
    pools:
      p: {machine: a4x-maxgpu-4g-metal, nodes: 18, capacity: {type: reservation, name: r}}
  at: pools.p.machine
  says: [asapd-lite-installer-a4x-max-bm-cos.yaml, gke.components.asapd-lite.manifest]
  fix: [gke.components.asapd-lite.enabled=false]
- rule: gke-plugin-pair
  fails: |
    zone: us-central1-a
    pools:
      p: {machine: a3-megagpu-8g, nodes: 2, capacity: spot}
    gke:
      components:
        tcpxo: {image: "example.com/plugin:v1.0.17"}
  at: gke.components.tcpxo.image
  says: ["tcpgpudmarxd-dev:v1.0.21"]
  fix: ["gke.components.tcpxo.sidecar_image=example.com/daemon:v1.0.23"]
- rule: gke-maintenance-window
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    gke:
      maintenance: {days: [sun], duration: 8h}
  at: gke.maintenance
  says: [32 hours, 12h]
  fix: [gke.maintenance.duration=12h]
- rule: gke-maintenance-window
  fails: |
    pools:
      p: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    gke:
      maintenance: {days: [mon, tue, wed, thu, fri, sat, sun], duration: 3h}
  at: gke.maintenance.duration
  says: [4h to 24h]
  fix: [gke.maintenance.duration=4h]
