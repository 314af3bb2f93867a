#!/bin/bash
# The controller's accounting: MariaDB, and slurmdbd in front of it.

sql() { "$(command -v mariadb || command -v mysql)" --batch --skip-column-names; }

# start_database FOLDER: runs MariaDB on the data that is kept there.
start_database() {
  local kept=$1 data settings=/etc/my.cnf.d
  systemctl cat mariadb &>/dev/null || install_packages mariadb-server
  if uses_apt; then settings=/etc/mysql/conf.d; fi
  put "$settings/slurm.cnf" <<'END'
[mysqld]
skip-networking
innodb_buffer_pool_size=4G
innodb_log_file_size=256M
loose-innodb_snapshot_isolation=OFF
innodb_lock_wait_timeout=900
END

  # This waits if the image is starting it already: stopping it halfway can hang.
  systemctl start mariadb
  data=$(sql <<<'SELECT @@datadir')
  mountpoint --quiet "$data" && return

  systemctl disable --now mariadb
  if [[ ! -d $kept ]]; then
    cp -aT "$data" "$kept.new"
    mv "$kept.new" "$kept"
  fi
  chown -R mysql: "$kept" # another image may number its users differently
  mount --bind "$kept" "$data"
  systemctl start mariadb
}

slurmdbd_listens() { [[ $(ss --no-header --listening --tcp 'sport = :6819') ]]; }

start_accounting() {
  sql <<'END'
CREATE USER IF NOT EXISTS slurm@localhost IDENTIFIED VIA unix_socket;
GRANT ALL ON slurm_acct_db.* TO slurm@localhost;
END
  put "$ETC/slurmdbd.conf" 600 <<'END'
AuthType=auth/slurm
DbdHost=localhost
SlurmUser=slurm
PidFile=/run/slurmdbd/slurmdbd.pid
LogFile=/var/log/slurm/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=slurm
END
  chown slurm: "$ETC/slurmdbd.conf"

  # Unlike Slurm's other daemons, it has no --systemd and never tells systemd that it is ready.
  write_unit slurmdbd slurm slurmdbd simple "-D -s"
  start_daemon slurmdbd
  retry 120 slurmdbd_listens || die "slurmdbd did not start; see journalctl -u slurmdbd"
}
