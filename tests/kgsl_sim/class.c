// SPDX-License-Identifier: GPL-2.0
/* /sys/class/kgsl, with its two devices: "kgsl" for the driver and "kgsl-3d0" for the GPU. */
#include <linux/device.h>

#include "sim.h"

static struct class kgsl_class = { .name = "kgsl" };
static const struct attribute_group *gpu_files[] = { &sim_governor_files, &sim_3d0_files, NULL };
static struct device *driver, *gpu;

int sim_class_init(void)
{
	int err = class_register(&kgsl_class);

	if (err)
		return err;
	driver = device_create(&kgsl_class, NULL, 0, NULL, "kgsl");
	err = PTR_ERR_OR_ZERO(driver);
	if (err)
		goto err_class;
	err = sim_memory_init(driver);
	if (err)
		goto err_driver;
	gpu = device_create_with_groups(&kgsl_class, NULL, 0, NULL, gpu_files, "kgsl-3d0");
	err = PTR_ERR_OR_ZERO(gpu);
	if (!err)
		return 0;

	sim_memory_exit();
err_driver:
	device_unregister(driver);
err_class:
	class_unregister(&kgsl_class);
	return err;
}

void sim_class_exit(void)
{
	device_unregister(gpu);
	sim_memory_exit();
	device_unregister(driver);
	class_unregister(&kgsl_class);
}
