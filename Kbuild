# SPDX-License-Identifier: GPL-2.0
obj-m := adreno_tsync.o

tsync_dir := drivers/gpu/adreno_tsync
tsync_tap := attach audit binding catalog direct direct_address fold hotplug intake \
	latency perf_hook probes queue route tap typed
tsync_out := clock_device consumer device durations ring sysfs timetable trace
tsync_parts := main params worker whole_core $(tsync_tap:%=tap/%) $(tsync_out:%=out/%)

adreno_tsync-y := $(tsync_parts:%=$(tsync_dir)/%.o)

ccflags-y := -I$(src)/include -I$(src)/$(tsync_dir) -include $(src)/$(tsync_dir)/compat.h
# Kernels before 5.18 are built as C89 with extensions.
ccflags-y += -std=gnu11

# GCC inlines only the tiniest functions unasked. This takes 5% off the core's instructions.
tsync_core_flags := $(call cc-option,--param=max-inline-insns-auto=80)
# Before Linux 5.4 a file's flags go by its name alone.
CFLAGS_whole_core.o := $(tsync_core_flags)
CFLAGS_$(tsync_dir)/whole_core.o := $(tsync_core_flags)

# KGSL_SRC, the absolute path of KGSL's source, adds the typed route. KGSL_CFLAGS is for any
# further flags that its headers need.
ifneq ($(KGSL_SRC),)
ifeq ($(wildcard $(KGSL_SRC)/adreno_trace.h),)
$(error KGSL_SRC=$(KGSL_SRC) has no adreno_trace.h: name KGSL's own folder, such as drivers/gpu/msm)
endif
tsync_kgsl_has = $(shell grep -qw -e '$(2)' $(KGSL_SRC)/adreno_trace.h && echo -DTSYNC_KGSL_HAS_$(1))
# The folders that KGSL's own build searches; not every generation has each.
tsync_kgsl_dirs := $(wildcard $(KGSL_SRC) $(KGSL_SRC)/include $(KGSL_SRC)/include/linux \
	$(abspath $(srctree))/drivers/devfreq)
tsync_typed_flags := -DTSYNC_KGSL_SRC $(tsync_kgsl_dirs:%=-I%) $(KGSL_CFLAGS) \
	$(addprefix -idirafter ,$(wildcard $(KGSL_SRC)/downstream_dependencies)) \
	-Werror=incompatible-pointer-types -Wno-unused-function \
	$(call tsync_kgsl_has,RETIRE_INFO,retire_info) $(call tsync_kgsl_has,ACTIVE,info->active) \
	$(call tsync_kgsl_has,READY,adreno_cmdbatch_ready) $(call tsync_kgsl_has,GMU_SYNC,gmu_ao_sync) \
	$(call tsync_kgsl_has,WIDE_IB,u64 ib1base)
CFLAGS_typed.o := $(tsync_typed_flags)
CFLAGS_$(tsync_dir)/tap/typed.o := $(tsync_typed_flags)
endif
