if [[ -e /dev/dmabuf_import_helper && -d /var/lib/tcpxo && ${SLURM_JOB_NUM_NODES:-2} -gt 1 ]]; then
  export GPUDIRECT_LIB=/var/lib/tcpxo/lib64
  # shellcheck source=/dev/null
  NCCL_LIB_DIR=$GPUDIRECT_LIB source $GPUDIRECT_LIB/nccl-env-profile.sh
  NCCL_SOCKET_IFNAME=$(nic_names 0)
  NCCL_FASTRAK_IFNAME=$(nic_names {1..8})
  export NCCL_FASTRAK_IFNAME NCCL_FASTRAK_CTRL_DEV=$NCCL_SOCKET_IFNAME
  export NCCL_FASTRAK_LLCM_DEVICE_DIRECTORY=/dev/aperture_devices
  export LD_LIBRARY_PATH=$GPUDIRECT_LIB${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
else
  echo "Running without GPUDirect-TCPXO." >&2
  NCCL_SOCKET_IFNAME=$(nic_names {1..8})
fi
export NCCL_SOCKET_IFNAME
