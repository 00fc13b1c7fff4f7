// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "out/clock_device.h"
#include "out/consumer.h"
#include "out/timetable.h"

static int clock_open(struct inode *inode, struct file *file)
{
	int err;

	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	/* The module's init may yet fail, and could not take an open file back. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENODEV;
	/* Start the tap first: a new timetable promises to cover all work from then on. */
	tsync_consumer_get();
	err = tsync_timetable_join();
	if (err)
		tsync_consumer_put();
	return err;
}

static int clock_release(struct inode *inode, struct file *file)
{
	tsync_timetable_leave();
	tsync_consumer_put();
	return 0;
}

static int clock_mmap(struct file *file, struct vm_area_struct *vma)
{
	return tsync_timetable_mmap(vma);
}

/* An open file or a mapping pins the module. */
static const struct file_operations clock_fops = {
	.owner = THIS_MODULE,
	.open = clock_open,
	.release = clock_release,
	.mmap = clock_mmap,
};

/* Root only, unless the integrator decides otherwise: it shows when the GPU is in use. */
static struct miscdevice clock_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME "_clock",
	.fops = &clock_fops,
	.mode = 0600,
};

int tsync_clock_device_init(void)
{
	return misc_register(&clock_device);
}

void tsync_clock_device_exit(void)
{
	misc_deregister(&clock_device);
}
