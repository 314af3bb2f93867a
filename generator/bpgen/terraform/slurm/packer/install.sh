#!/bin/bash
# Adds Slurm, PMIx, enroot, pyxis and the storage clients to a public image, with Google's playbook.
# Packer sets PLAYBOOK, PLAYBOOK_TAG, GPU and TCPXO.

# The driver's parts must stay at one version, and the kernel at the one they were built for.
hold_driver() {
  if uses_apt; then
    dpkg-query --show --showformat='${db:Status-Abbrev} ${Package}\n' '*nvidia*' |
      awk '$1 == "ii" { print $2 }' | xargs --no-run-if-empty apt-mark hold
  else
    install_packages python3-dnf-plugin-versionlock
    rpm --query --all '*nvidia*' 'kernel*' | xargs dnf versionlock add
  fi
}

install_ansible() {
  local python=python3
  if uses_apt; then
    install_packages git python3-venv
  else
    python=python3.11
    install_packages git "$python"
  fi
  "$python" -m venv /opt/ansible
  /opt/ansible/bin/pip install 'ansible==8.7.0' # newer ones drop Rocky 8's Python 3.6
  PATH=/opt/ansible/bin:$PATH
}

if has cloud-init; then cloud-init status --wait || true; fi
stop_automatic_upgrades
if [[ $GPU == true ]]; then hold_driver; fi
install_ansible
ansible-galaxy role install googlecloudplatform.google_cloud_ops_agents
# enroot needs NVIDIA's repository on CPUs too. NVIDIA calls Arm servers `sbsa`, which the playbook
# works out only on Ubuntu.
architecture=$(uname -m)
ansible-pull --url "$PLAYBOOK" --checkout "$PLAYBOOK_TAG" \
  --inventory localhost, --limit localhost --connection local --extra-vars "{
    reboot: false, allow_kernel_upgrades: false, install_cuda: false, install_lustre: false,
    install_nvidia_repo: true, nvidia_repo_architecture: ${architecture/aarch64/sbsa},
    install_gcsfuse: false, install_ompi: true, monitoring_agent: cloud-ops
  }" ansible/playbook.yml
need_gcsfuse # the playbook would take it from the x86 repository on Arm too

if [[ $GPU == true ]]; then
  install_packages datacenter-gpu-manager-4-cuda13 || log "no DCGM: GPU checks will use nvidia-smi alone"
  need_gib || log "no gIB for this system: NCCL will not use RDMA"
fi
if [[ $TCPXO == true ]]; then
  need_docker
  need_import_helper
fi
slurmd -V
