version: 1
parameters:
  nodes: {type: integer, default: 2}
pools:
  q: {machine: a4-highgpu-8g, nodes: "{{ nodes }}", capacity: spot}
