// SPDX-License-Identifier: GPL-2.0
/*
 * What truly happened, as CSV. /proc/kgsl_sim_truth has a row for each batch that left the
 * simulator, and /proc/kgsl_sim_reads one for each reading of the hardware counters.
 */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>

#include "sim.h"

#define CAPACITY	(1 << 17)
#define READ_CAPACITY	(1 << 14)

/* Appended to under sim_queue_lock. Past the capacity the last row says so. */
static struct sim_truth *rows;
static size_t count;

void sim_truth_log(const struct sim_truth *truth)
{
	if (count < CAPACITY)
		rows[count] = *truth;
	/* Pairs with the acquire in row_at(). */
	smp_store_release(&count, count + 1);
}

static void *row_at(struct seq_file *file, loff_t *position)
{
	if (!*position)
		return SEQ_START_TOKEN;
	/* Pairs with the release in sim_truth_log(). */
	return *position <= min_t(size_t, smp_load_acquire(&count), CAPACITY + 1) ?
	       &rows[*position - 1] : NULL;
}

static void *next_row(struct seq_file *file, void *row, loff_t *position)
{
	++*position;
	return row_at(file, position);
}

static void stop(struct seq_file *file, void *row)
{
}

static int show(struct seq_file *file, void *row)
{
	static const char *const fates[] = { "retired", "abandoned", "skipped", "emptied" };
	const struct sim_truth *t = row;

	if (row == SEQ_START_TOKEN)
		seq_puts(file, "ctx,timestamp,start_ns,end_ns,active_ns,queued_ns,submit_ns,pid,tid,life,fate,mishap,submissions,stepped,hang_began_ns,hang_ended_ns\n");
	else if (t == &rows[CAPACITY])
		seq_puts(file, "the truth log overflowed\n");
	else
		seq_printf(file, "%u,%u,%llu,%llu,%llu,%llu,%llu,%d,%d,%u,%s,%u,%u,%d,%llu,%llu\n",
			   t->ctx, t->timestamp, t->start_ns, t->end_ns, t->active_ns, t->queued_ns,
			   t->submit_ns, t->pid, t->tid, t->life, fates[t->fate], t->mishap,
			   t->submissions, t->stepped, t->hang_began_ns, t->hang_ended_ns);
	return 0;
}

static const struct seq_operations truth_ops = {
	.start = row_at,
	.next = next_row,
	.stop = stop,
	.show = show,
};

/* Guards the two below */
static DEFINE_MUTEX(reads_lock);
static struct sim_read_truth *reads;
static size_t read_count;

void sim_truth_log_read(const struct sim_read_truth *truth)
{
	mutex_lock(&reads_lock);
	if (read_count < READ_CAPACITY)
		reads[read_count] = *truth;
	read_count++;
	mutex_unlock(&reads_lock);
}

static int show_reads(struct seq_file *file, void *unused)
{
	const struct sim_read_truth *t;

	seq_puts(file, "first_ns,last_ns,pid,woke,busy_ns,busy_cycles,powered_cycles,bus_beats,preemptions\n");
	mutex_lock(&reads_lock);
	for (t = reads; t < reads + min_t(size_t, read_count, READ_CAPACITY); t++)
		seq_printf(file, "%llu,%llu,%d,%d,%llu,%llu,%llu,%llu,%llu\n", t->first_ns,
			   t->last_ns, t->pid, t->woke, t->totals.busy_ns,
			   t->totals.busy_cycles / SIM_PARTS, t->totals.powered_cycles / SIM_PARTS,
			   t->totals.bus_beats / SIM_PARTS, t->totals.preemptions);
	if (read_count > READ_CAPACITY)
		seq_puts(file, "the truth log overflowed\n");
	mutex_unlock(&reads_lock);
	return 0;
}

int sim_truth_init(void)
{
	rows = vmalloc(CAPACITY * sizeof(*rows));
	reads = vmalloc(READ_CAPACITY * sizeof(*reads));
	if (!rows || !reads || !proc_create_seq("kgsl_sim_truth", 0400, NULL, &truth_ops))
		goto err_memory;
	if (proc_create_single("kgsl_sim_reads", 0400, NULL, show_reads))
		return 0;

	remove_proc_entry("kgsl_sim_truth", NULL);
err_memory:
	vfree(reads);
	vfree(rows);
	return -ENOMEM;
}

void sim_truth_exit(void)
{
	remove_proc_entry("kgsl_sim_reads", NULL);
	remove_proc_entry("kgsl_sim_truth", NULL);
	vfree(reads);
	vfree(rows);
}
