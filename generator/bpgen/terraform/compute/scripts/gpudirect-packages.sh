#!/bin/bash
# Installs what GPUDirect-TCPX and TCPXO need and an image lacks. It is published for Ubuntu only.

need_docker() {
  has docker && has nvidia-ctk && return
  uses_apt || return
  has docker || install_packages docker.io || return
  local toolkit=https://nvidia.github.io/libnvidia-container
  add_apt_key nvidia-container-toolkit "$toolkit/gpgkey" &&
    put /etc/apt/sources.list.d/nvidia-container-toolkit.list \
      <<<"deb [signed-by=/etc/apt/keyrings/nvidia-container-toolkit.asc] $toolkit/stable/deb/amd64 /" &&
    install_packages nvidia-container-toolkit &&
    systemctl restart docker # it looks for the toolkit only when it starts
}

# Prints the folder that the module's source is unpacked into. Installing its package would fail
# on newer kernels, because that builds the source as it is.
fetch_import_helper() {
  local folder
  add_apt_source apt-transport-artifact-registry-stable "$GOOGLE_PACKAGES/apt" \
    "$GOOGLE_PACKAGES/apt/doc/apt-key.gpg" &&
    install_packages apt-transport-artifact-registry dkms "linux-headers-$(uname -r)" >&2 &&
    put /etc/apt/sources.list.d/gpudirect-tcpxo.list <<'END' &&
deb [arch=all trusted=yes] ar+https://us-apt.pkg.dev/projects/gce-ai-infra gpudirect-tcpxo-apt main
END
    folder=$(mktemp -d) && cd "$folder" &&
    retry 3 apt-get update --quiet >&2 && retry 3 apt-get download dmabuf-import-helper >&2 &&
    dpkg-deb --extract ./*.deb . && compgen -G "$folder/usr/src/dmabuf-import-helper-*"
  local status=$?
  rm -f /etc/apt/sources.list.d/gpudirect-tcpxo.list # if it is out of reach, every update would fail
  return "$status"
}

# The kernel module through which TCPXO's NICs reach GPU memory.
need_import_helper() {
  modprobe import-helper 2>/dev/null && return
  local source
  uses_apt && source=$(fetch_import_helper) || return
  # From Linux 6.13 this macro takes a string.
  if printf '%s\n' 6.13 "$(uname -r)" | sort --version-sort --check=quiet; then
    sed -i 's/MODULE_IMPORT_NS(DMA_BUF)/MODULE_IMPORT_NS("DMA_BUF")/' "$source/import-helper.c"
  fi
  cp -r "$source" /usr/src/ && dkms install "dmabuf-import-helper/${source##*-}" &&
    modprobe import-helper
}
