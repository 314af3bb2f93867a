#!/bin/bash
# container.sh IMAGE FOLDER SHARED OPTION...: becomes systemd, as the first process of new namespaces.
set -euo pipefail
PATH=/usr/sbin:/usr/bin:/sbin:/bin # right on both sides of pivot_root
image=$1 folder=$2 shared=$3
shift 3

mkdir -p "$folder"/{upper,work,root}
mount -t overlay overlay -o "lowerdir=$image,upperdir=$folder/upper,workdir=$folder/work" "$folder/root"
cd "$folder/root"
mount --bind "$shared" srv
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/{null,zero,full,random,urandom,tty,loop-control} dev
for number in {0..63}; do mknod "dev/loop$number" b 7 "$number"; done
mkdir -p dev/pts
mount -t devpts -o newinstance devpts dev/pts

echo "plug in eth0, then close my input"
cat
mkdir -p .host
pivot_root . .host
umount --lazy /.host
exec env -i container=other /usr/bin/setpriv --bounding-set=-sys_time,-sys_module,-sys_boot,-sys_rawio \
  /usr/lib/systemd/systemd "$@" </dev/null >&2
