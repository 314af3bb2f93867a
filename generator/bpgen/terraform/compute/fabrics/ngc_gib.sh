export NCCL_NET_PLUGIN=gcp NCCL_ENV_PLUGIN=gcp NCCL_TUNER_PLUGIN=gcp
export NCCL_TUNER_CONFIG_PATH=/opt/gcp/nccl-plugins/configs
