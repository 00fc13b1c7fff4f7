// SPDX-License-Identifier: GPL-2.0
/* /dev/kgsl-sim, through which the test programs give the GPU work; and loading and unloading. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/uaccess.h>

#include "sim.h"

static long queue_job(struct sim_context *context, struct sim_job __user *user)
{
	struct sim_job job;
	int err;

	if (copy_from_user(&job, user, sizeof(job)))
		return -EFAULT;
	err = sim_context_queue(context, &job);
	if (err)
		return err;
	sim_dispatch();
	return put_user(job.timestamp, &user->timestamp);
}

static long fire_event(struct sim_event __user *user)
{
	struct sim_event event;
	u64 fired_ns;

	if (copy_from_user(&event, user, sizeof(event)))
		return -EFAULT;
	fired_ns = sim_script_fire(&event);
	return put_user(fired_ns, &user->at_ns);
}

static long sim_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct sim_context *context = file->private_data;
	void __user *user = (void __user *)argument;
	struct sim_flood flood;

	switch (command) {
	case SIM_IOC_CREATE:
		if (context || argument >= 4 * SIM_RINGS)
			return -EINVAL;
		file->private_data = sim_context_create(argument);
		return 0;
	case SIM_IOC_QUEUE:
		return context ? queue_job(context, user) : -EINVAL;
	case SIM_IOC_WAIT:
		if (!context)
			return -EINVAL;
		return wait_event_interruptible(context->wait, !READ_ONCE(context->unfinished));
	case SIM_IOC_MAP:
		if (!context)
			return -EINVAL;
		sim_memory_map(context, argument);
		return 0;
	case SIM_IOC_FIRE:
		return fire_event(user);
	case SIM_IOC_FLOOD:
		return copy_from_user(&flood, user, sizeof(flood)) ? -EFAULT :
								     sim_script_flood(&flood);
	}
	return -ENOTTY;
}

static int sim_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return 0;
}

static int sim_release(struct inode *inode, struct file *file)
{
	if (file->private_data) {
		sim_memory_release(file->private_data);
		sim_context_detach(file->private_data);
	}
	return 0;
}

static const struct file_operations sim_fops = {
	.owner = THIS_MODULE,
	.open = sim_open,
	.release = sim_release,
	.unlocked_ioctl = sim_ioctl,
};

static struct miscdevice sim_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kgsl-sim",
	.fops = &sim_fops,
};

static int __init sim_init(void)
{
	int err = sim_counter_init();

	if (err)
		return err;
	sim_gpu_init();
	sim_perfcounter_init();
	err = sim_truth_init();
	if (err)
		goto err_counter;
	err = sim_dispatch_init();
	if (err)
		goto err_truth;
	err = sim_class_init();
	if (err)
		goto err_dispatch;
	err = sim_3d0_init();
	if (err)
		goto err_class;
	err = misc_register(&sim_device);
	if (err)
		goto err_3d0;
	sim_suspend_init();
	return 0;

err_3d0:
	sim_3d0_exit();
err_class:
	sim_class_exit();
err_dispatch:
	sim_dispatch_exit();
err_truth:
	sim_truth_exit();
err_counter:
	sim_counter_exit();
	return err;
}

static void __exit sim_exit(void)
{
	sim_suspend_exit();
	misc_deregister(&sim_device);
	sim_3d0_exit();
	sim_class_exit();
	sim_dispatch_exit();
	sim_truth_exit();
	sim_counter_exit();
}

module_init(sim_init);
module_exit(sim_exit);

MODULE_DESCRIPTION("A simulated KGSL, for testing adreno_tsync");
MODULE_LICENSE("GPL");
