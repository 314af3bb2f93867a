#!/bin/bash
# GPUDirect on A3 Mega (TCPXO) and A3 High (TCPX): the NCCL plugin, and a unit for its receive daemon.

RECEIVER=gpudirect-receiver.service
TCPX_MAP=/opt/tcpdirect_benchmark/gpu_rxq_configuration.textproto # of Google's patched image

# TCPXO reaches the NICs' memory through these PCI devices. Fails until some have appeared.
mount_apertures() {
  local device target
  for device in /sys/bus/pci/devices/*; do
    [[ $(<"$device/vendor"):$(<"$device/device") == 0x1ae0:0x0084 ]] || continue
    target=/dev/aperture_devices/${device##*/}
    mountpoint --quiet "$target" && continue
    mkdir -p "$target" && mount --bind "$device" "$target" && chmod a+rw "$target"/resource* || return
  done
  [[ -d /dev/aperture_devices ]]
}

# write_receiver READY_COMMAND DOCKER_ARGUMENTS...
write_receiver() {
  local docker
  docker=$(command -v docker)
  put "/etc/systemd/system/$RECEIVER" <<END
[Unit]
Description=GPUDirect's receive daemon
After=docker.service

[Service]
Type=oneshot
RemainAfterExit=yes
TimeoutStartSec=150
ExecStartPre=-$docker rm --force gpudirect-receiver
ExecStart=$docker run --detach --name gpudirect-receiver --privileged --network=host --gpus=all \
--ulimit memlock=-1 --env LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu ${*:2}
ExecStartPost=/bin/sh -c '$1'
ExecStopPost=-$docker rm --force gpudirect-receiver
END
  systemctl daemon-reload
}

prepare_gpudirect() {
  local plugin daemon
  rm -f "/etc/systemd/system/$RECEIVER" # its presence says that all of this worked
  plugin=$(setting nccl-plugin-image) && daemon=$(setting nccl-daemon-image) || return
  case $PLUGIN in
    tcpxo) need_import_helper && retry 12 mount_apertures ;;
    tcpx) [[ -f $TCPX_MAP ]] ;;
  esac || return
  need_docker && systemctl start docker || return

  gcloud auth configure-docker --quiet "${daemon%%/*}" || true # as Google's own scripts do
  # Off the host's network, the installer cannot ask the metadata server which machine this is.
  retry 3 docker pull "$daemon" &&
    retry 3 docker run --rm --network=host --volume /var/lib:/var/lib "$plugin" \
      install --install-nccl || return

  if [[ $PLUGIN == tcpxo ]]; then
    write_receiver \
      'until docker logs gpudirect-receiver 2>&1 | grep -q "Buffer manager initialization complete"; do sleep 1; done' \
      --volume /dev/dmabuf_import_helper:/dev/dmabuf_import_helper "$daemon" \
      --num_hops=2 --num_nics=8 --uid= --alsologtostderr
  else # this one gives no sign of being ready
    write_receiver 'sleep 10' --volume "$TCPX_MAP:$TCPX_MAP" --volume /run/tcpx:/run/tcpx \
      --entrypoint /tcpgpudmarxd/build/app/tcpgpudmarxd "$daemon" \
      --gpu_nic_preset manual --gpu_nic_topology "$TCPX_MAP" --gpu_shmem_type fd --uds_path /run/tcpx
  fi
}
