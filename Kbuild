# SPDX-License-Identifier: GPL-2.0
obj-m := adreno_tsync.o

tsync_dir := drivers/gpu/adreno_tsync
tsync_core := clock core envelope epoch fit gap nominal place rate tracker verdict
tsync_parts := attach binding catalog consumer counter device direct direct_address hotplug \
	intake latency main params pump queue ring scalar sysfs tap trace

adreno_tsync-y := $(tsync_core:%=$(tsync_dir)/core/%.o) $(tsync_parts:%=$(tsync_dir)/%.o)

ccflags-y := -I$(src)/include -I$(src)/$(tsync_dir) -include $(src)/$(tsync_dir)/compat.h
# Kernels before 5.18 are built as C89 with extensions.
ccflags-y += -std=gnu11
