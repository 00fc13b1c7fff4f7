// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "out/clock_device.h"
#include "out/consumer.h"
#include "out/device.h"
#include "out/ring.h"
#include "out/sysfs.h"

#define RECORD_SIZE	sizeof(struct adreno_tsync_record)

struct reader {
	struct mutex lock;	/* guards @cursor against threads that share the file */
	struct tsync_cursor cursor;
};

static int records_open(struct inode *inode, struct file *file)
{
	struct reader *reader;

	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	if (!reader)
		return -ENOMEM;

	mutex_init(&reader->lock);
	file->private_data = reader;
	file->f_mode &= ~FMODE_PREAD;
	tsync_ring_join();
	tsync_ring_seek_end(&reader->cursor);
	return tsync_consumer_get();
}

static int records_release(struct inode *inode, struct file *file)
{
	tsync_consumer_put();
	tsync_ring_leave();
	kfree(file->private_data);
	return 0;
}

static ssize_t copy_records(struct reader *reader, char __user *buffer, size_t size)
{
	struct adreno_tsync_record record;
	struct tsync_cursor next;
	ssize_t done = 0;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	while (size - done >= RECORD_SIZE && tsync_ring_readable(&reader->cursor)) {
		/* A record that cannot be copied out stays unread. */
		next = reader->cursor;
		tsync_ring_read(&next, &record);
		if (copy_to_user(buffer + done, &record, RECORD_SIZE)) {
			done = done ?: -EFAULT;
			break;
		}
		reader->cursor = next;
		done += RECORD_SIZE;
	}
	mutex_unlock(&reader->lock);
	return done;
}

static ssize_t records_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct reader *reader = file->private_data;
	ssize_t done;

	if (size < RECORD_SIZE)
		return -EINVAL;
	while (!(done = copy_records(reader, buffer, size))) {
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(tsync_ring_wait, tsync_ring_readable(&reader->cursor)))
			return -ERESTARTSYS;
	}
	return done;
}

static __poll_t records_poll(struct file *file, poll_table *wait)
{
	struct reader *reader = file->private_data;

	poll_wait(file, &tsync_ring_wait, wait);
	/* Pairs with the wait queue's lock in tsync_ring_publish(): we see it, or it sees us. */
	smp_mb();
	return tsync_ring_readable(&reader->cursor) ? EPOLLIN | EPOLLRDNORM : 0;
}

/* A reader of the mapping skips to the end, so that poll() waits for what comes next. */
static loff_t records_llseek(struct file *file, loff_t offset, int whence)
{
	struct reader *reader = file->private_data;

	if (whence != SEEK_END || offset)
		return -ESPIPE;
	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	tsync_ring_seek_end(&reader->cursor);
	mutex_unlock(&reader->lock);
	return 0;
}

static int records_mmap(struct file *file, struct vm_area_struct *vma)
{
	return tsync_ring_mmap(vma);
}

/* An open file or a mapping pins the module. debugfs passes on all of these but mmap. */
static const struct file_operations records_fops = {
	.owner = THIS_MODULE,
	.open = records_open,
	.release = records_release,
	.read = records_read,
	.poll = records_poll,
	.llseek = records_llseek,
	.mmap = records_mmap,
};

/* Root only: other applications' GPU timing is a side channel. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &records_fops,
	.groups = tsync_sysfs_groups,
	.mode = 0600,
};

static struct dentry *debugfs_dir;

int tsync_device_init(void)
{
	int err = tsync_clock_device_init();

	if (err)
		return err;
	err = misc_register(&device);
	if (err) {
		tsync_clock_device_exit();
		return err;
	}
	debugfs_dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	if (!IS_ERR_OR_NULL(debugfs_dir))
		debugfs_create_file("records", 0400, debugfs_dir, NULL, &records_fops);
	return 0;
}

void tsync_device_exit(void)
{
	debugfs_remove_recursive(debugfs_dir);
	misc_deregister(&device);
	tsync_clock_device_exit();
}
