// SPDX-License-Identifier: GPL-2.0
/* GPU memory: each process's total, in sysfs and, but for the Quest 2, in gpu_mem_total. */
#include <linux/device.h>
#include <linux/slab.h>

#include "sim.h"

#if !SIM_HARDWARE_SCHEDULER
static void trace_gpu_mem_total(u32 gpu_id, u32 pid, u64 size)
{
}
#elif IS_ENABLED(CONFIG_TRACE_GPU_MEM)
#include <trace/events/gpu_mem.h>
#else
#define CREATE_TRACE_POINTS
#include "memory_trace.h"
#endif

/* /sys/class/kgsl/kgsl/pagetables/PID. Each context that has mapped anything holds a reference. */
struct sim_pagetable {
	struct kobject kobj;
	struct list_head node;
	pid_t pid;
	u64 mapped;
};

/* Guards the list, the totals, and each context's pagetable and mapped */
static DEFINE_MUTEX(memory_lock);
static LIST_HEAD(pagetables);
static u64 device_total;
static struct kobject *folder;

static ssize_t mapped_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	return sprintf(text, "%llu\n",
		       READ_ONCE(container_of(kobj, struct sim_pagetable, kobj)->mapped));
}

static struct kobj_attribute mapped_attribute = __ATTR_RO(mapped);

static ssize_t page_alloc_show(struct device *device, struct device_attribute *attribute,
			       char *text)
{
	return sprintf(text, "%llu\n", READ_ONCE(device_total));
}

static DEVICE_ATTR_RO(page_alloc);

static void release_pagetable(struct kobject *kobj)
{
	struct sim_pagetable *pagetable = container_of(kobj, struct sim_pagetable, kobj);

	list_del(&pagetable->node);
	kfree(pagetable);
}

static struct kobj_type pagetable_type = {
	.release = release_pagetable,
	.sysfs_ops = &kobj_sysfs_ops,
};

static struct sim_pagetable *get_pagetable(pid_t pid)
{
	struct sim_pagetable *pagetable;

	list_for_each_entry(pagetable, &pagetables, node) {
		if (pagetable->pid == pid) {
			kobject_get(&pagetable->kobj);
			return pagetable;
		}
	}
	pagetable = kzalloc(sizeof(*pagetable), GFP_KERNEL | __GFP_NOFAIL);
	pagetable->pid = pid;
	list_add(&pagetable->node, &pagetables);
	WARN_ON(kobject_init_and_add(&pagetable->kobj, &pagetable_type, folder, "%d", pid) ||
		sysfs_create_file(&pagetable->kobj, &mapped_attribute.attr));
	return pagetable;
}

static void set_mapped(struct sim_context *context, u64 bytes)
{
	struct sim_pagetable *pagetable = context->pagetable;
	s64 change = bytes - context->mapped;

	context->mapped = bytes;
	WRITE_ONCE(pagetable->mapped, pagetable->mapped + change);
	WRITE_ONCE(device_total, device_total + change);
	trace_gpu_mem_total(0, pagetable->pid, pagetable->mapped);
	trace_gpu_mem_total(0, 0, device_total);
}

void sim_memory_map(struct sim_context *context, u64 bytes)
{
	mutex_lock(&memory_lock);
	if (!context->pagetable)
		context->pagetable = get_pagetable(current->tgid);
	set_mapped(context, bytes);
	mutex_unlock(&memory_lock);
}

void sim_memory_release(struct sim_context *context)
{
	if (!context->pagetable)
		return;
	mutex_lock(&memory_lock);
	set_mapped(context, 0);
	kobject_put(&context->pagetable->kobj);
	mutex_unlock(&memory_lock);
}

int sim_memory_init(struct device *driver)
{
	int err = device_create_file(driver, &dev_attr_page_alloc);

	if (err)
		return err;
	folder = kobject_create_and_add("pagetables", &driver->kobj);
	return folder ? 0 : -ENOMEM;
}

void sim_memory_exit(void)
{
	kobject_put(folder);
}
