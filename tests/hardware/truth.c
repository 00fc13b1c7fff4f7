// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/adreno_model_truth: what the hardware did, as CSV, in CLOCK_MONOTONIC_RAW.
 *
 *   ran, hung		a job's work was done at ns, and it ended or hung. value is its queued_ns.
 *   on, off		the power
 *   mhz		the clock became value
 *   unpowered_access	register number value was touched with the power off
 *   unmapped_access	the GPU or the GMU touched address value, where nothing is mapped
 */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>

#include "model.h"

#define CAPACITY	(1 << 18)

struct row {
	const char *what;
	u64 ns;
	u64 value;
	u64 start_ns;
	u64 active_ns;
};

static struct row *rows;
static size_t count;

static void append(struct row row)
{
	if (WARN_ONCE(count == CAPACITY, "the truth is full\n"))
		return;
	rows[count] = row;
	/* Pairs with the acquire in show(). */
	smp_store_release(&count, count + 1);
}

void model_truth_event(const char *what, u64 value)
{
	append((struct row){ what, model_ns, value });
}

void model_truth_work(const char *what, const struct model_work *work)
{
	if (work->job.header)
		append((struct row){ what, model_ns, work->job.queued_ns, work->start_ns,
				     work->active_ns });
}

static int show(struct seq_file *file, void *unused)
{
	/* Pairs with the release in append(). */
	const struct row *end = rows + smp_load_acquire(&count);

	seq_puts(file, "what,ns,value,start_ns,active_ns\n");
	for (const struct row *row = rows; row < end && !seq_has_overflowed(file); row++)
		seq_printf(file, "%s,%llu,%llu,%llu,%llu\n", row->what, row->ns, row->value,
			   row->start_ns, row->active_ns);
	return 0;
}

int model_truth_init(void)
{
	rows = vmalloc(CAPACITY * sizeof(*rows));
	return rows && proc_create_single("adreno_model_truth", 0400, NULL, show) ? 0 : -ENOMEM;
}
