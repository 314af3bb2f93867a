#!/bin/bash
# Written by bpgen. Runs as root, and is safe to run again.
set -euo pipefail

METADATA=http://metadata.google.internal/computeMetadata/v1/instance
PATH=$PATH:/usr/local/sbin:/usr/local/bin:/snap/bin
export HOME=${HOME:-/root} # systemd sets none, and gcloud and Docker must agree on it

log() { echo "bpgen: $*" >&2; }

die() {
  log "$*"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# retry TIMES COMMAND...: five seconds apart.
retry() {
  local left=$1
  shift
  until "$@"; do
    ((--left > 0)) || return 1
    sleep 5
  done
}

# put PATH [MODE]: replaces a file with standard input, in one step.
put() {
  mkdir -p "${1%/*}"
  (umask 077 && cat >"$1.new")
  chmod "${2:-644}" "$1.new"
  mv "$1.new" "$1"
}

ask_metadata() {
  local reply
  reply=$(curl --silent --show-error --noproxy '*' --max-time 10 \
    --header 'Metadata-Flavor: Google' --write-out '%{http_code}' "$METADATA/$1") || return
  case ${reply: -3} in
    200) printf '%s' "${reply%???}" ;;
    404) ;;
    *) return 1 ;;
  esac
}

# Prints nothing for a key that is not set, and fails if the server does not answer for a minute.
metadata() {
  retry 12 ask_metadata "$1" && return
  log "the metadata server gave no answer for $1"
  return 1
}

setting() { metadata "attributes/bpgen-$1"; }
