# SPDX-License-Identifier: GPL-2.0
"""Builds arm64 kernels and runs the module on them in QEMU.

Most guests run under -icount shift=0, where a nanosecond is one instruction and idle time is
skipped. The CPUs then take turns on one clock, so a test that needs its events on time boots with
one. Tests that take the route fixture run by both routes; pytest's --route forces one.

With KERNEL=, the tests that are for every kernel run on that one alone. 6.18 and latest come from
trixie-backports; they move, and so are kept out of CI. latest asks Debian on each run, unless
TSYNC_LATEST names a series. Remove the cache to take newer Debian kernels. KERNEL= may also be the
path of a source tree, which is not written to. For a tree:

    KERNEL_CONFIG  further configuration fragments
    KERNEL_MAKE    further arguments to its make
    KGSL=builtin   builds the simulator into the kernel

To boot Meta's trees, put TECHPACK=n in the environment and use
KERNEL_MAKE=REAL_CC=aarch64-linux-gnu-gcc. Their schedulers assume options that Kconfig does not
force, so give these in KERNEL_CONFIG:

    both     CGROUPS CGROUP_SCHED FAIR_GROUP_SCHED CPUSETS CPU_FREQ CPU_FREQ_GOV_SCHEDUTIL CPU_IDLE
             COMPAT
    Quest 2  SCHED_WALT SCHED_TUNE SCHED_CORE_CTL SCHED_MC IRQ_TIME_ACCOUNTING ENERGY_MODEL, with
             JUMP_LABEL off

For Quest 3's CFI, use KERNEL_MAKE="LLVM=1 LLVM_IAS=1 REAL_CC=clang", and add LTO_CLANG_FULL,
CFI_CLANG, CFI_CLANG_SHADOW, SHADOW_CALL_STACK and MODVERSIONS.
"""
