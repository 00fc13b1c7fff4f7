// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "tap/attach.h"
#include "tap/hotplug.h"
#include "tap/tap.h"

static int prepare_state, online_state;
static struct platform_device *resume_device;

static int cpu_changing(unsigned int cpu)
{
	tsync_tap_cpu(cpu, TSYNC_CPU_CHANGING);
	return 0;
}

static int cpu_gone(unsigned int cpu)
{
	tsync_tap_cpu(cpu, TSYNC_CPU_GONE);
	return 0;
}

/* Creating a hook here would take event_mutex inside the hotplug lock, so defer it. */
static int cpu_online_now(unsigned int cpu)
{
	tsync_tap_cpu(cpu, TSYNC_CPU_ARRIVED);
	tsync_attach_request_update();
	return 0;
}

/* We register a device because devices resume before tasks thaw, and PM notifiers run after. */
static int resume_early(struct device *device)
{
	tsync_attach_wait_for_update();
	return 0;
}

static const struct dev_pm_ops resume_ops = {
	.resume_early = resume_early,
	.thaw_early = resume_early,
	.restore_early = resume_early,
};

static struct platform_driver resume_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.pm = &resume_ops,
		.suppress_bind_attrs = true,
	},
};

int tsync_hotplug_init(void)
{
	int err = platform_driver_register(&resume_driver);

	if (err)
		return err;
	resume_device =
		platform_device_register_simple(KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0);
	err = PTR_ERR_OR_ZERO(resume_device);
	if (err)
		goto err_driver;
	err = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "adreno_tsync:prepare", cpu_changing,
					cpu_gone);
	if (err < 0)
		goto err_device;
	prepare_state = err;
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "adreno_tsync:online", cpu_online_now,
					cpu_changing);
	if (err < 0)
		goto err_prepare;
	online_state = err;

	/* A CPU may have arrived since the tap attached. */
	tsync_attach_request_update();
	return 0;

err_prepare:
	cpuhp_remove_state_nocalls(prepare_state);
err_device:
	platform_device_unregister(resume_device);
err_driver:
	platform_driver_unregister(&resume_driver);
	return err;
}

void tsync_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(online_state);
	cpuhp_remove_state_nocalls(prepare_state);
	platform_device_unregister(resume_device);
	platform_driver_unregister(&resume_driver);
}
