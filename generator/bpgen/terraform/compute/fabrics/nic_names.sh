# nic_names POSITION...: joined by commas. Linux's names for the same NICs differ between projects.
nic_names() {
  local position mac nics=http://metadata.google.internal/computeMetadata/v1/instance/network-interfaces
  for position; do
    mac=$(curl --fail --silent --show-error --noproxy '*' --retry 5 \
      --header 'Metadata-Flavor: Google' "$nics/$position/mac")
    grep -lx "$mac" /sys/class/net/*/address | cut -d/ -f5
  done | paste -sd,
}
