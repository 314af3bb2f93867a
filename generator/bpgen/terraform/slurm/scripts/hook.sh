#!/bin/bash
# Written by bpgen. slurmd runs this as root, with next to no environment.
set -uo pipefail

export PATH=$PATH:/usr/local/bin:/usr/sbin:/usr/bin

# What the boot script found: NODE, GPUS, RACK and WHOLE_NODES.
# shellcheck source=/dev/null
source /etc/bpgen/node.env
