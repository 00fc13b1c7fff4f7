# SPDX-License-Identifier: GPL-2.0
"""Makes each allocation and registration in the module fail in turn.

The built module's imports are renamed to wrappers in a second module, so its code is unchanged.
This also reaches calls that the kernel's fault injection cannot make fail.
"""

import re
from pathlib import Path

from . import modules
from .host import CROSS, run
from .kernel import Kernel

RETURN_NULL = re.compile(r"vzalloc|vmalloc_user|__alloc_percpu|pcpu_alloc|ioremap_prot|"
                         r"__ioremap|kmalloc_trace|__kmalloc_cache_noprof|kmem_cache_alloc")
RETURN_ERROR = re.compile(
    r"perf_event_create_kernel_counter|register_module_notifier|__platform_driver_register|"
    r"platform_device_register_full|__cpuhp_setup_state|misc_register|debugfs_create_|"
    r"tracepoint_probe_register")
WRAPPER = """
    long real_{name}(long, long, long, long, long, long) asm("{name}");
    long failing_{name}(long a, long b, long c, long d, long e, long f)
    {{
        if (atomic_dec_return(&countdown))
            return real_{name}(a, b, c, d, e, f);
        pr_info("failing {name}\\n");
        return {failure};
    }}
    EXPORT_SYMBOL_GPL(failing_{name});
    """
# Loads, uses and unloads the module until a round passes in which no call was left to fail.
SCRIPT = """
    insmod /failing.ko
    nth=/sys/module/failing/parameters/countdown
    n=1
    while echo $n >$nth; do
        if insmod-once /fallible.ko; then
            ring-reader read -- kgsl-script flood batches=20 >/dev/null 2>&1 || true
            rmmod adreno_tsync
        fi
        [ ! -e /dev/adreno_tsync ] && [ ! -e /sys/module/adreno_tsync ] || exit 1
        [ $(cat $nth) -le 0 ] || break
        n=$((n + 1))
    done
    echo 0 >$nth
    """


def files(kernel: Kernel, module: Path) -> tuple[dict[str, Path], list[str]]:
    """What SCRIPT needs in the guest, and the names of the calls that will fail."""
    imports = run([f"{CROSS}nm", "-uj", module]).split()
    failures = {name: "0" if RETURN_NULL.match(name) else "-ENOMEM" for name in imports
                if RETURN_NULL.match(name) or RETURN_ERROR.match(name)}
    source = """
        #include <linux/module.h>
        static atomic_t countdown;
        module_param_named(countdown, countdown.counter, int, 0600);
        MODULE_LICENSE("GPL");
        """ + "".join(WRAPPER.format(name=name, failure=value) for name, value in failures.items())
    folder = modules.build(kernel, f"failing-{module.parent.name}", {
        "Kbuild": "obj-m := failing.o\nccflags-y := -Wno-missing-prototypes\n",
        "failing.c": source})
    run([f"{CROSS}objcopy", *(f"--redefine-sym={name}=failing_{name}" for name in failures), module,
         folder / "fallible"])
    return {"failing.ko": folder / "failing.ko", "fallible.ko": folder / "fallible"}, list(failures)
