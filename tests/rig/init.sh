#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# The guest's init: runs /script in /out, then writes /out to the disk as a tar archive.
# shellcheck shell=dash

/bin/busybox --install -s /bin
export PATH=/bin
mount -t devtmpfs dev /dev
exec </dev/null >/dev/console 2>&1
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t tracefs tracefs /sys/kernel/tracing
mount -t debugfs debugfs /sys/kernel/debug 2>/dev/null
ln -s /sys/kernel/tracing /tracing
echo 1 >/tracing/tracing_on

cd /out || exit
sh -e /script >log 2>&1
echo $? >status
dmesg >/out/dmesg
tar cf /dev/vda .
sync
poweroff -f
