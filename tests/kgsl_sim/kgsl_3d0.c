// SPDX-License-Identifier: GPL-2.0
/* /dev/kgsl-3d0, with KGSL's ioctls for properties and counters, and the perfcounter switch. */
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kgsl_3d0.h"
#include "sim.h"

#define MAX_ENTRIES	100
#define MODEL_SIZE	32

static unsigned int handshake_us = 60;
module_param(handshake_us, uint, 0644);
MODULE_PARM_DESC(handshake_us, "How long a read waits for the GMU, before its first entry");
static unsigned int stall_every;
module_param(stall_every, uint, 0644);
MODULE_PARM_DESC(stall_every, "One read in so many is preempted among its entries, for 300 us");
static unsigned int fail_every;
module_param(fail_every, uint, 0644);
MODULE_PARM_DESC(fail_every, "One read in so many fails with fail_errno");
static int fail_errno = EAGAIN;
module_param(fail_errno, int, 0644);
static unsigned int switch_refusals;
module_param(switch_refusals, uint, 0644);
MODULE_PARM_DESC(switch_refusals, "So many changes of the switch time out, as under a long batch");
static unsigned int power_cycles;
module_param(power_cycles, uint, 0444);
MODULE_PARM_DESC(power_cycles, "How often the switch has changed");

struct hold {
	struct list_head node;
	u32 group;
	u32 countable;
};

/* Guards each file's list of holds, and all below. The scheduler's lock nests inside it. */
static DEFINE_MUTEX(ioctl_lock);
static bool switched_on;
static u32 open_files, reads;

static int describe_model(char text[MODEL_SIZE])
{
	static const char *const names[] = { "Adreno650v3", "Adreno740v3", "Adreno830v2" };

	return snprintf(text, MODEL_SIZE, "%s", names[sim_generation() - 6]);
}

static long copy_property(const struct kgsl_device_getproperty *request, void *value, size_t size)
{
	return copy_to_user(request->value, value, min_t(u64, size, request->size)) ? -EFAULT : 0;
}

static long get_property(const struct kgsl_device_getproperty *request)
{
	char model[MODEL_SIZE] = "";
	struct kgsl_devinfo info;

	memset(&info, 0, sizeof(info));
	info.device_id = info.mmu_enabled = 1;
	info.chip_id = sim_chip_id();
	info.gmem_bytes = sim_generation() == 6 ? 1152 << 10 : 3 << 20;
	describe_model(model);
	if (request->type == KGSL_PROP_DEVICE_INFO)
		return copy_property(request, &info, sizeof(info));
	if (request->type == KGSL_PROP_GPU_MODEL && SIM_HARDWARE_SCHEDULER)
		return copy_property(request, model, sizeof(model));
	return -ENODEV;
}

static long get_counter(struct list_head *holds, struct kgsl_perfcounter_get *request)
{
	struct hold *hold;
	int err = sim_dispatch_hold();

	if (err < 0)
		return err;
	err = sim_perfcounter_get(request->group, request->countable, &request->offset);
	sim_dispatch_release();
	if (err)
		return err;
	request->offset_hi = request->offset + 1;
	hold = kmalloc(sizeof(*hold), GFP_KERNEL | __GFP_NOFAIL);
	hold->group = request->group;
	hold->countable = request->countable;
	list_add(&hold->node, holds);
	return 0;
}

static void drop(struct hold *hold)
{
	sim_perfcounter_put(hold->group, hold->countable);
	list_del(&hold->node);
	kfree(hold);
}

static long put_counter(struct list_head *holds, const struct kgsl_perfcounter_put *request)
{
	struct hold *hold;

	list_for_each_entry(hold, holds, node) {
		if (hold->group == request->group && hold->countable == request->countable) {
			drop(hold);
			return 0;
		}
	}
	return -ENODEV;
}

static long query_group(struct kgsl_perfcounter_query *request)
{
	u32 countables[SIM_MAX_SLOTS];
	int slots = sim_perfcounter_query(request->group, countables);

	if (slots < 0)
		return slots;
	request->slots = slots;
	if (request->countables && copy_to_user(request->countables, countables,
						min_t(u32, slots, request->count) * sizeof(u32)))
		return -EFAULT;
	return 0;
}

static int read_entries(struct kgsl_perfcounter_read_group *entries, u32 count)
{
	struct sim_read_truth truth = { .pid = current->tgid };
	int err = sim_dispatch_hold();
	u32 i;

	if (err < 0)
		return err;
	truth.woke = err;
	reads++;
	usleep_range(handshake_us, handshake_us + 1);
	err = fail_every && reads % fail_every == 0 ? -fail_errno : 0;
	for (i = 0; i < count && !err; i++) {
		err = sim_perfcounter_read(&entries[i], &truth);
		if (i == count / 2 && stall_every && reads % stall_every == 0)
			usleep_range(300, 301);
	}
	if (!err)
		sim_truth_log_read(&truth);
	sim_dispatch_release();
	return err;
}

static long read_counters(const struct kgsl_perfcounter_read *request)
{
	struct kgsl_perfcounter_read_group *entries;
	size_t size = request->count * sizeof(*entries);
	int err;

	if (!switched_on)
		return -EPERM;
	if (!request->entries || !request->count || request->count > MAX_ENTRIES)
		return -EINVAL;
	entries = memdup_user(request->entries, size);
	if (IS_ERR(entries))
		return PTR_ERR(entries);
	err = read_entries(entries, request->count);
	if (!err && copy_to_user(request->entries, entries, size))
		err = -EFAULT;
	kfree(entries);
	return err;
}

union request {
	struct kgsl_device_getproperty property;
	struct kgsl_perfcounter_get get;
	struct kgsl_perfcounter_put put;
	struct kgsl_perfcounter_query query;
	struct kgsl_perfcounter_read read;
};

static long serve(struct list_head *holds, unsigned int command, union request *request)
{
	switch (command) {
	case IOCTL_KGSL_DEVICE_GETPROPERTY:
		return get_property(&request->property);
	case IOCTL_KGSL_PERFCOUNTER_GET:
		return get_counter(holds, &request->get);
	case IOCTL_KGSL_PERFCOUNTER_PUT:
		return put_counter(holds, &request->put);
	case IOCTL_KGSL_PERFCOUNTER_QUERY:
		return query_group(&request->query);
	case IOCTL_KGSL_PERFCOUNTER_READ:
		return read_counters(&request->read);
	}
	return -ENOTTY;
}

static long kgsl_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;
	size_t size = _IOC_SIZE(command);
	union request request;
	long err;

	if (size > sizeof(request))
		return -ENOTTY;
	if (copy_from_user(&request, user, size))
		return -EFAULT;
	mutex_lock(&ioctl_lock);
	err = serve(file->private_data, command, &request);
	mutex_unlock(&ioctl_lock);
	if (!err && command & IOC_OUT && copy_to_user(user, &request, size))
		return -EFAULT;
	return err;
}

static int kgsl_open(struct inode *inode, struct file *file)
{
	struct list_head *holds = kmalloc(sizeof(*holds), GFP_KERNEL | __GFP_NOFAIL);

	INIT_LIST_HEAD(holds);
	file->private_data = holds;
	mutex_lock(&ioctl_lock);
	/* The first open boots the GPU. A context stands for an app that has it open. */
	if (!open_files++ && !sim_context_any() && sim_dispatch_hold() >= 0)
		sim_dispatch_release();
	mutex_unlock(&ioctl_lock);
	return 0;
}

static int kgsl_release(struct inode *inode, struct file *file)
{
	struct list_head *holds = file->private_data;
	struct hold *hold, *next;

	mutex_lock(&ioctl_lock);
	list_for_each_entry_safe(hold, next, holds, node)
		drop(hold);
	open_files--;
	mutex_unlock(&ioctl_lock);
	kfree(holds);
	return 0;
}

static const struct file_operations kgsl_fops = {
	.owner = THIS_MODULE,
	.open = kgsl_open,
	.release = kgsl_release,
	.unlocked_ioctl = kgsl_ioctl,
};

static struct miscdevice kgsl_3d0 = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kgsl-3d0",
	.fops = &kgsl_fops,
	.mode = 0666,
};

static ssize_t perfcounter_show(struct device *device, struct device_attribute *attribute,
				char *text)
{
	return sprintf(text, "%d\n", READ_ONCE(switched_on));
}

static int power_cycle(bool on)
{
	if (switch_refusals) {
		switch_refusals--;
		return -ETIMEDOUT;
	}
	sim_dispatch_suspend();
	WRITE_ONCE(switched_on, on);
	power_cycles++;
	sim_perfcounter_reset();
	sim_fire_simple(SIM_SET_STATE, 0, KGSL_STATE_SLUMBER);
	sim_dispatch_resume();
	return 0;
}

static ssize_t perfcounter_store(struct device *device, struct device_attribute *attribute,
				 const char *text, size_t length)
{
	bool on;
	int err = kstrtobool(text, &on);

	mutex_lock(&ioctl_lock);
	if (!err && on != switched_on)
		err = power_cycle(on);
	mutex_unlock(&ioctl_lock);
	return err ?: length;
}

static ssize_t gpu_model_show(struct device *device, struct device_attribute *attribute,
			      char *text)
{
	int length = describe_model(text);

	return length + sprintf(text + length, "\n");
}

static DEVICE_ATTR_RW(perfcounter);
static DEVICE_ATTR_RO(gpu_model);

static struct attribute *attributes[] = {
	&dev_attr_perfcounter.attr,
	&dev_attr_gpu_model.attr,
	NULL
};

const struct attribute_group sim_3d0_files = { .attrs = attributes };

int sim_3d0_init(void)
{
	return misc_register(&kgsl_3d0);
}

void sim_3d0_exit(void)
{
	misc_deregister(&kgsl_3d0);
}
