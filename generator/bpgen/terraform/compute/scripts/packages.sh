#!/bin/bash
# Installs what an image lacks, on Ubuntu and Rocky Linux.

GOOGLE_PACKAGES=https://packages.cloud.google.com

os_release() { sed -n "s/^$1=\"\?\([^\"]*\)\"\?$/\1/p" /etc/os-release; }
uses_apt() { [[ -d /etc/apt ]]; }

rocky_release() {
  local version
  version=$(os_release VERSION_ID)
  echo "${version%%.*}"
}

install_packages() {
  if uses_apt; then
    # An upgrade may hold the lock at first boot, and needrestart could restart this very script.
    retry 12 apt-get update --quiet &&
      DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        retry 12 apt-get install --quiet --yes --option DPkg::Lock::Timeout=600 "$@"
  else
    retry 3 dnf install --assumeyes "$@"
  fi
}

# add_apt_key NAME URL
add_apt_key() {
  curl --fail --silent --show-error --location --retry 5 "$2" | put "/etc/apt/keyrings/$1.asc"
}

# add_apt_source SUITE URL KEY_URL
add_apt_source() {
  add_apt_key "$1" "$3" &&
    put "/etc/apt/sources.list.d/$1.list" <<<"deb [signed-by=/etc/apt/keyrings/$1.asc] $2 $1 main"
}

# add_dnf_source NAME URL [KEY_URL]. Google publishes some of these unsigned, over HTTPS.
add_dnf_source() {
  put "/etc/yum.repos.d/$1.repo" <<END
[$1]
name=$1
baseurl=$2
gpgcheck=$(($# > 2))
gpgkey=${3:-}
END
}

need_nfs() {
  has mount.nfs && return
  if uses_apt; then install_packages nfs-common; else install_packages nfs-utils; fi
}

need_gcsfuse() {
  has gcsfuse && return
  if uses_apt; then
    add_apt_source "gcsfuse-$(os_release VERSION_CODENAME)" "$GOOGLE_PACKAGES/apt" \
      "$GOOGLE_PACKAGES/apt/doc/apt-key.gpg"
  else
    add_dnf_source gcsfuse "$GOOGLE_PACKAGES/yum/repos/gcsfuse-el7-$(uname -m)" \
      "$GOOGLE_PACKAGES/yum/doc/rpm-package-key.gpg"
  fi
  install_packages gcsfuse
}

need_lustre() {
  modprobe lustre 2>/dev/null && return
  local project=projects/lustre-client-binaries
  if uses_apt; then
    add_apt_source "lustre-client-ubuntu-$(os_release VERSION_CODENAME)" \
      "https://us-apt.pkg.dev/$project" https://us-apt.pkg.dev/doc/repo-signing-key.gpg
    install_packages "lustre-client-modules-$(uname -r)" lustre-client-utils
  else
    add_dnf_source lustre-client "https://us-yum.pkg.dev/$project/lustre-client-rocky-$(rocky_release)"
    install_packages kmod-lustre-client lustre-client
  fi
  modprobe lustre
}

need_gib() {
  [[ -d /usr/local/gib ]] && return
  if uses_apt; then
    add_apt_source gpudirect-gib-apt "$GOOGLE_PACKAGES/apt" "$GOOGLE_PACKAGES/apt/doc/apt-key.gpg"
  else
    add_dnf_source gpudirect-gib-rpm "$GOOGLE_PACKAGES/yum/repos/gpudirect-gib-rpm"
  fi
  install_packages nccl-gib
}

# An upgrade under a running job leaves NVIDIA's libraries at odds with the loaded driver.
stop_automatic_upgrades() {
  if uses_apt; then
    put /etc/apt/apt.conf.d/99-bpgen <<<'APT::Periodic::Unattended-Upgrade "0";'
  else
    systemctl disable --now dnf-automatic.timer 2>/dev/null || true
  fi
}
