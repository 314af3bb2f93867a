#!/bin/bash
# A VM with no scheduler.

wait_for_nics || log "not every NIC came up"
prepare_host
if [[ -f /etc/systemd/system/$RECEIVER ]]; then
  systemctl start "$RECEIVER" || log "no GPUDirect; see journalctl -u $RECEIVER"
fi
run_user_script
log "ready"
