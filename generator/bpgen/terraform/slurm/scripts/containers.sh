#!/bin/bash
# Readies enroot and pyxis, on login and compute nodes.

# first_found PATTERN...
first_found() {
  local pattern
  for pattern; do compgen -G "$pattern"; done | sed -n 1p || true
}

prepare_containers() {
  local scratch=/var/tmp pyxis hook
  if mountpoint --quiet "$LOCAL_SSD"; then scratch=$LOCAL_SSD; fi
  put /etc/enroot/enroot.conf <<END
ENROOT_RUNTIME_PATH $scratch/enroot-\$(id -u)/runtime
ENROOT_CACHE_PATH $scratch/enroot-\$(id -u)/cache
ENROOT_DATA_PATH $scratch/enroot-\$(id -u)/data
ENROOT_TEMP_PATH $scratch
END
  # enroot mounts this file in every container, and Google's Ubuntu images may not have it.
  [[ -e /etc/hostname ]] || put /etc/hostname <<<"${HOSTNAME%%.*}"
  # Only Ubuntu 24.04 has this switch, which stops enroot from making user namespaces.
  sysctl --quiet --ignore --write kernel.apparmor_restrict_unprivileged_userns=0 || true

  # MPI in a container reaches Slurm through this hook, which enroot ships turned off.
  hook=$(first_found {/usr/local,/usr}/share/enroot/hooks.d/50-slurm-pmi.sh)
  if [[ $hook ]]; then put "/etc/enroot/hooks.d/${hook##*/}" 755 <"$hook"; fi

  pyxis=$(first_found {/usr/local/lib,'/usr/lib/*-linux-gnu',/usr/lib64}/slurm/spank_pyxis.so)
  [[ $pyxis ]] || log "this image has no pyxis, so srun has no --container-image"
  put /etc/bpgen/plugstack.conf <<<"${pyxis:+optional $pyxis}"
}
